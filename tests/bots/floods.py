"""Prints without end."""


def choose(position):
    if str(position) == "7":
        while True:
            print("x" * 1000, end="")
    return "1"
