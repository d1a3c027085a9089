"""Turns Unreal's classes, components and meshes into a scene's actors."""
