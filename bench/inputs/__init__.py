"""Readers of the files that users give: text, tables, positions and game records."""
