"""Readers of recorded games, with a file for each form."""
