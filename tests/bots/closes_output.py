"""Closes its standard streams."""

import sys


def choose(position):
    if str(position) == "7":
        sys.stdin.close()
        sys.stdout.close()
        sys.stderr.close()
    return "1"
