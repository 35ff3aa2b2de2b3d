"""Each chart, described once, for the page and for Matplotlib to draw.

A function here returns a shape from `shapes`, or raises InputError to say why it does not apply.
"""
