"""The game's own object definitions, and the capabilities that they and scenes give to actors."""
