"""From candidates to rows: the exact check on all workers, each class once, and the list of the best."""
