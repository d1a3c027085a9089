"""The flags of a primitive in the World's arrays. Compiled code bakes them in, so this module imports little."""

from aimscope.geometry.tables import FOUND_BY_BOUNDS

GATHERED = 1
"""It has collision of an object type that the gather sphere finds."""
BLOCKS_SIGHT = 2
BLOCKS_PAWN = 4
INTERACTABLE = 8
"""Its actor passes the resolver's filter."""
TARGET_MESH = 16
"""A capability names it."""
PLACEHOLDER = 32
"""Its collision only stands in for one that is not known."""
HAS_GAP = FOUND_BY_BOUNDS
"""Something that could change an answer nearby is not known."""
