"""Plays a column that is not there."""


def choose(position):
    if str(position) == "7":
        return "9"
    return "1"
