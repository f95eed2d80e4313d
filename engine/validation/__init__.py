"""Checks that a game's rules behave as the solver needs."""
