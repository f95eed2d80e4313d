"""Engines that speak the Universal Game Interface."""
