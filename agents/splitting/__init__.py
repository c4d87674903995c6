"""Splitting: meet in the middle, for a sum over separate groups of coordinates that must lie in a window."""
