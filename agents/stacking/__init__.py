"""Stacking: backtracking search that places one block or coordinate at a time."""
