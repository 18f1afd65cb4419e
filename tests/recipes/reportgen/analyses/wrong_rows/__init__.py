"""How many answers are wrong."""
