"""Evidence that the held-out rows were not new to the model."""
