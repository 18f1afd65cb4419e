"""The kinds of model. Each is a folder, and a line in the registry."""
