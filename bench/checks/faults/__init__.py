"""Naming the fault in a search: a fault is named only when it predicts the bot's moves."""
