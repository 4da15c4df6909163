"""The handoff and the history as text, and an edited handoff read back."""
