"""How the rows were gathered: repeats, training rows, and rows without a prediction or a truth."""
