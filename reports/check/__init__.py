"""A check, shown."""
