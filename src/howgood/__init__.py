"""Is this model any good?"""
