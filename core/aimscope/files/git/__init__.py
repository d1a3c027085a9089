"""Reads an earlier revision of a folder through the `git` program, which is never asked to change anything."""
