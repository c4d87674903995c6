"""The cohomology of line bundles on a complete intersection with generic equations."""
