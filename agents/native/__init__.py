"""Random numbers, hash sets and padded arrays, for compiled code."""
