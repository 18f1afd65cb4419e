"""A classifier that leaves some cases to a person: they have no prediction, or too little confidence."""
