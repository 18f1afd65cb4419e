"""Tallies become numbers: metrics with their ranges and baselines, curves, thresholds and comparisons."""
