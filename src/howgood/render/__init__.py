"""Show reports: terminal, Markdown, HTML and plots. Nothing here works out a figure."""
