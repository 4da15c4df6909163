"""OpenCode 2, which has the command and the database file of version 1, and another design."""
