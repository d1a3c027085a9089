"""A project on disk: its folders, its settings, its maps and their cache."""
