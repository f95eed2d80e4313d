"""Reviewing games that were played elsewhere, and fitting a stand-in for their players."""
