"""The frontier: best-first search over the landscape's moves, on learned values."""
