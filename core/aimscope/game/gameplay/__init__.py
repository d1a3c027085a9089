"""From focus to effect: capabilities, the prompt, E and the server, in fixed ticks."""
