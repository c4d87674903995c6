"""Temporal-difference learning: the one loop, with its value function, policies and update rules."""
