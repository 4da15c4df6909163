"""What a person asks to have done to stored work."""
