"""A model that chooses among classes that have an order, such as stars or grades of severity."""
