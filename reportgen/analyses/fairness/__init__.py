"""Protected groups against a reference group."""
