"""The kinds of document. Each is a folder, and a line in the registry."""
