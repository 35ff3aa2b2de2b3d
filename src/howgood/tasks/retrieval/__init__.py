"""The documents that a search returns for each query, against graded judgments."""
