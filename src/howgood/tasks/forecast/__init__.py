"""Amounts forecast for series in time."""
