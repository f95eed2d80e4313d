"""Showing a diagnosis."""
