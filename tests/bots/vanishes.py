"""Exits with no clean-up."""

import os


def choose(position):
    if str(position) == "7":
        os._exit(3)
    return "1"
