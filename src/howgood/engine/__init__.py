"""What all tasks share, from measuring a model to the verdict. It knows no task by name."""
