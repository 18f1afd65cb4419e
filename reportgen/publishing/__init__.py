"""Where finished reports go: the output folder, the history, the schedule and delivery."""
