"""Fails when it is imported."""

raise RuntimeError("the weights are missing")
