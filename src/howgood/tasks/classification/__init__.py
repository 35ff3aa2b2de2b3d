"""What the tasks of two classes and of many share."""
