"""The CI gate: today's agents against a baseline, position by position, and against fixed limits."""
