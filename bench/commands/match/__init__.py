"""Whole games between agents, sampled or exact."""
