"""Finding the cheapest agent of a given strength, and auditing presets."""
