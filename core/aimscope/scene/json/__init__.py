"""Reads a scene from its JSON, and writes it back."""
