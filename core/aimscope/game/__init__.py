"""The game: how its pawn moves, what it picks, what a press does, and how that is told."""
