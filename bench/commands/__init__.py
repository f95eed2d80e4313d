"""The commands, side by side. Each has its function in `command.py` and its result types in `results.py`."""
