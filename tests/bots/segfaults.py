"""Crashes in native code."""

import ctypes


def choose(position):
    if str(position) == "7":
        ctypes.CFUNCTYPE(None)(8)()
    return "1"
