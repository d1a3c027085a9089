"""Reads Unreal's own files and text: packages, projects, their actors, and pasted T3D."""
