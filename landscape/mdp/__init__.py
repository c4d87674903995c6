"""A landscape as a Markov decision process and as a graph."""
