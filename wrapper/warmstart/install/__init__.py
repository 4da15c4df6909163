"""Putting the shims on PATH, and taking them off again."""
