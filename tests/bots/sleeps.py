"""Ignores SIGTERM and sleeps."""

import signal
import time


def choose(position):
    if str(position) == "7":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(600)
    return "1"
