"""The timeline: who had the focus when, and the scores behind it."""
