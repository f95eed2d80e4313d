"""Raises an exception."""


def choose(position):
    if str(position) == "7":
        print("thinking hard")
        raise KeyError("no such line")
    return "1"
