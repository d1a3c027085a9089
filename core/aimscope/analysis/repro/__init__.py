"""Packing a scene, or a part of a level, into one file that needs no other."""
