"""When two landscapes are the same, which a store needs to know."""
