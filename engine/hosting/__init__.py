"""Running users' code: processes, pipes, Node and source files."""
