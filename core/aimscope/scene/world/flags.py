"""The flags of a primitive in the World's arrays. Compiled code bakes them in, so this module imports little."""

from aimscope.geometry.tables import FOUND_BY_BOUNDS

GATHERED = 1
BLOCKS_SIGHT = 2
BLOCKS_PAWN = 4
INTERACTABLE = 8
TARGET_MESH = 16
PLACEHOLDER = 32
HAS_GAP = FOUND_BY_BOUNDS
"""Something that could change an answer nearby is not known."""
