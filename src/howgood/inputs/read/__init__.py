"""Files, folders and joins become batches of columns."""
