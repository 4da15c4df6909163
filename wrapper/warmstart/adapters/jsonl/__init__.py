"""What the CLIs that log JSON lines share."""
