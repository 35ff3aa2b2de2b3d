"""Mergeable tallies of the rows: counts, score tables, moments and order statistics."""
