"""From source to machine code, by numba, with a cache on disk."""
