"""The functions that `import branewalk` offers."""
