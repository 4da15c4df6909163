"""The `agent` commands."""
