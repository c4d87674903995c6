"""`branewalk.estimate`: how many vacua there are, and what share of them has a property."""
