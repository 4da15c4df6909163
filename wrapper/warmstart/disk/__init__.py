"""Reading and writing files safely. Knows nothing of what is in them."""
