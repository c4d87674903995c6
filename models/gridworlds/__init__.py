"""Gridworlds from the textbooks, which validate the learners."""
