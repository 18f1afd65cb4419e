"""The parts of a Result that every evaluation has. A feature keeps its own in its `record`."""
