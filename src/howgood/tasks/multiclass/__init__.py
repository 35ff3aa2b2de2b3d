"""Any number of classes, one to a row."""
