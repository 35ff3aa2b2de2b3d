"""The Python functions behind each command. Their keywords are the options' names."""
