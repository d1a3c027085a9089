"""Mesh file formats, read into arrays in Unreal's axes and units."""
