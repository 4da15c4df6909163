"""Events to session record to fold to Markdown. Pure functions: no files, clock or environment."""
