"""How the game picks what the player is aiming at. These rules exist here and nowhere else."""
