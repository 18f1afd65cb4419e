"""A model that gives each row any number of labels, such as tags or diagnoses."""
