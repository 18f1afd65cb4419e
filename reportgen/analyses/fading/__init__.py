"""Whether a model does worse on the newest rows than on the earlier ones."""
