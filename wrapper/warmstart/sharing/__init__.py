"""Carries workstreams to another machine or person, over a git remote or in an export."""
