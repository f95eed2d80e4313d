"""Reads standard input."""


def choose(position):
    if str(position) == "7":
        return input("Your move? ")
    return "1"
