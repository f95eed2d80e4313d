"""The one way to ask an agent, to play games, and to find what is true of a position."""
