"""The panels around the views. Each reads the Session and asks it for changes."""
