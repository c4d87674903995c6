"""A genetic algorithm, written on the public `Agent` interface alone."""
