"""Reads the game's log, and sets its picks beside Aimscope's."""
