"""From exchanges and edits to a workstream's state."""
