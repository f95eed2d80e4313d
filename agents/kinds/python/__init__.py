"""Python bots: a file, a module or an object."""
