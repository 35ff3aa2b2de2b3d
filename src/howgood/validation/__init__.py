"""Splits, fits and the evidence for leaks. Nothing else imports scikit-learn."""
