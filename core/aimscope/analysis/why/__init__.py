"""Why an actor has the focus or lacks it, and what would change that."""
