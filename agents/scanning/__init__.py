"""Scanning: try whole boxes of points at once, for a quadratic form that must lie in a narrow window."""
