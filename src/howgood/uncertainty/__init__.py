"""Intervals and paired tests, chosen by how the rows were sampled."""
