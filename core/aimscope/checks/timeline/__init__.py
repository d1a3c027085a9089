"""A flight as it was recorded: going back in it, running it again, and keeping it as a check."""
