"""Second, simple implementations. They share no code with what they check."""
