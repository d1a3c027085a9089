"""Brings levels in from Unreal: pasted poses, T3D text and mesh files."""
