"""Rules read a Result's numbers and give evidence. The sentences are in the message catalogs."""
