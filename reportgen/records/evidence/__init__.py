"""The findings that any evaluation can have: their evidence, severity, section and what they explain."""
