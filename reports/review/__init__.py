"""A review, shown."""
