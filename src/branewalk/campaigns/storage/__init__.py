"""The SQLite file of a store: its format, and writing to it."""
