"""A model that chooses among classes, by probabilities or by a label."""
