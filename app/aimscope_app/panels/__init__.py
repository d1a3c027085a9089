"""The panels around the views. Each watches a model, and asks it for changes."""
