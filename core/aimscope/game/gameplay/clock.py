"""Simulated time. Nothing in the core reads a wall clock."""

import math

TICKS_PER_SECOND = 60


def to_ticks(seconds: float) -> int:
    """Converts seconds to the nearest number of ticks. A half rounds up."""
    return math.floor(seconds * TICKS_PER_SECOND + 0.5)
