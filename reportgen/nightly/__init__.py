"""A model night after night: the history, what changed, the index, delivery and the schedule."""
