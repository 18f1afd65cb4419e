"""The sections after page 1. Each is a function from a Subject to blocks, and is left out if it has none."""
