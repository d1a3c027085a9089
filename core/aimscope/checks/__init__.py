"""Checks: steps played on a scene, and what must hold along the way."""
