"""The compiler for hot loops: its decorators, its cache and its pipeline."""
