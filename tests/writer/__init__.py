"""Writes Unreal projects for the tests, the benchmarks and the bundled example. Unreal has never opened its files."""
