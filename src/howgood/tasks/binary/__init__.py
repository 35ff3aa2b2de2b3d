"""Two classes, one of them positive."""
