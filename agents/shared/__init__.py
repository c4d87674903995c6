"""What all move sources use: a point on the grid, its moves, and the hand-over of candidates."""
