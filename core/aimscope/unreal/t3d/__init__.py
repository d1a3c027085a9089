"""Imports T3D, the text that Unreal's editor copies, and mesh files."""
