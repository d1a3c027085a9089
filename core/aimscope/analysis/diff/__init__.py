"""What a change did to the player: the effects between two revisions of a level, and the cause of each."""
