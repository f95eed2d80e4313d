"""`plymark solve` for many positions: labelled data sets."""
