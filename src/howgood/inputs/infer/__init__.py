"""The task, the classes and each column's notation, settled once from surveys of all rows."""
