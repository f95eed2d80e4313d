"""Exits between moves."""

import os
import threading


def choose(position):
    if str(position) == "7":
        threading.Timer(0.2, os._exit, [4]).start()
    return "1"
