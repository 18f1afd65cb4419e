"""A regression over time: its baseline, its course and its prediction intervals."""
