"""Fit a model on each split, and measure what it says of the held-out rows."""
