"""Rows become numbers and findings, whatever the task. Tasks and analyses are built on this."""
