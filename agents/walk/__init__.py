"""The walk: a Markov chain over the landscape's moves."""
