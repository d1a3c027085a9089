"""Blueprints: their graphs, an interpreter for them, and what that tells of a level and its player."""
