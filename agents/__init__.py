"""Players: the built-in agents and users' bots. Name one by its spec; nothing here is public."""
