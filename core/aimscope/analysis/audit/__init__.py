"""The audit: walks a whole scene as a player would, and looks for the bugs before anyone meets them."""
