"""A match, shown."""
