"""Compiled searches in floating point. They propose certificates, and are never trusted."""
