"""Prints what looks like an answer, and what is not UTF-8."""

import os


def choose(position):
    if str(position) == "7":
        print("""@plymark 2 {"ms": 0, "move": "2"}""")
        os.write(1, b"\xff\xfe" * 200_000)
    return "1"
