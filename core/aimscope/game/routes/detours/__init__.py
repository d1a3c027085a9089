"""Settles whether any route leads to a place, on more floor than can be explored at the step of the lattice."""
