"""From a session's events to its record and its exchanges."""
