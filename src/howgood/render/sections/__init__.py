"""A result as sections of sentences and plain tables, for the terminal, Markdown and the page."""
