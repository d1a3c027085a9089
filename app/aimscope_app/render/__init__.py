"""Draws a moment of a scene with OpenGL. It has no widgets, so any context can use it."""
