"""What the tasks whose units are examples or queries have in common."""
