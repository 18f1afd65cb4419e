"""A model that puts results in order, as in search, recommenders and retrieval. Each list is one case."""
