"""Carry the settled state of a line of work from one coding-agent session to the next."""
