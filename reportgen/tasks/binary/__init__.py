"""A model that looks for one class of two, by a score or by a label."""
