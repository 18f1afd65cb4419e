"""Weak segments, found among the features."""
