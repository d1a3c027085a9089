"""Unreal's space, shapes, and exact ray and closest-point queries over a spatial index."""
