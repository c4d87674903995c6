"""Agents for landscapes whose numbers only the exact check can compute, such as a user's misfit."""
