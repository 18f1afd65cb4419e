"""What may be asked beside a task's own numbers. Each is a folder, and a line in the registry."""
