"""Validated rows, and the few operations on them that run on threads or on Dask."""
