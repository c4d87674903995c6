"""Weighted samples of exits, whose weights add up to an unbiased estimate of how many there are."""
