"""A folder of documents that is replaced as one, and never loses a file of the user's."""
