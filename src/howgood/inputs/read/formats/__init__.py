"""One reader for each file format. They give columns as stored, and interpret nothing."""
