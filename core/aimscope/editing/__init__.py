"""Changing a scene. An edit takes a scene's JSON and gives new JSON, so undoing is going back to the old."""
