"""Bots in a web page, which run in a real browser."""
