"""Running a program under a terminal of our own, unnoticed. Knows nothing of agents."""
