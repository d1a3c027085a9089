"""The panels for changing a scene."""
