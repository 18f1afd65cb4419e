"""Blocks and sentences become HTML, PDF and Markdown."""
