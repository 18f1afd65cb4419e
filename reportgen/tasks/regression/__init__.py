"""A model that predicts a number."""
