"""Calls sys.exit."""

import sys


def choose(position):
    if str(position) == "7":
        sys.exit(3)
    return "1"
