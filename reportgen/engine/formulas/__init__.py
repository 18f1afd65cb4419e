"""The metrics that several tasks share: each one's declaration above its formula."""
