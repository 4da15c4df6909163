"""All that is injected: the mode, the instruction layers, the instincts and the handoff."""
