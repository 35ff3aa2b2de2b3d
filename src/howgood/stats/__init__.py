"""Measures, their estimators and confidence intervals, and the contrast of any two."""
