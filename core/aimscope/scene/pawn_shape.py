"""The size of the player's capsule."""

PAWN_RADIUS_CM = 23.0
PAWN_HALF_HEIGHT_CM = 88.0
