"""The metrics in each slice, and the slices that stand out."""
