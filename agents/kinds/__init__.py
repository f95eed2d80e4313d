"""The kinds of bot, a folder for each."""
