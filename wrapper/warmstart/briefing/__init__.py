"""All that a session is given, and the plan by which a launch gives it."""
