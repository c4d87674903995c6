"""Runs an `Agent`: evaluates the points that it asks for in compiled code, and tells it the results."""
