"""Measure one agent against another: by pairs of games, or exactly from a move table."""
