"""A decision as words, rows, JSON and the game's log line."""
