"""Each example's own result, as of a language model: pass or fail, or a number."""
