"""The content of a scene, how it is read from JSON, and the World that is built from it."""
