"""What a player who starts at the start can get, and how."""
