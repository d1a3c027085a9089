"""The scene document, how it is read, and the World that is built from it."""
