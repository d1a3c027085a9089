"""Tries each prop alone on a floor: whether it has collision on the surface that the player aims at."""
