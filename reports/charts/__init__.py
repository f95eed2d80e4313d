"""Figures. `plots` is their public face; the other modules each describe some as a `Chart`."""
