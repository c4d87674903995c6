"""Symmetry maps, the group that they generate, and one representative for each class."""
