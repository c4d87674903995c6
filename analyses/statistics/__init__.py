"""Statistics of searches and of their vacua."""
