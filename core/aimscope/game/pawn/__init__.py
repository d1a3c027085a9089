"""The pawn: where it can stand, and how it walks."""
