"""A tuning, shown."""
