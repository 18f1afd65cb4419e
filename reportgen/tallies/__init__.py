"""Batches of rows become tallies, and tallies add. Nothing after this package sees a row."""
