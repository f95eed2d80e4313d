"""The `plymark` command. Each command imports its libraries when it runs, so that `--help` is quick."""

from .app import main

__all__ = ["main"]
