"""`verify`: checking a game's rules."""
