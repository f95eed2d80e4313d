"""Loops in native code, holding the interpreter's lock."""

import itertools


def choose(position):
    if str(position) == "7":
        sum(itertools.repeat(0))
    return "1"
