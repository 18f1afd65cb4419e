"""How much is read at once, and how much is too much. docs/input.md states these figures."""

BATCH_ROWS = 400_000
BATCH_VALUES = 1_500_000
"""Fewer rows make a batch when each has many probabilities."""
PREVIEW_ROWS = 1_000
KEPT_BYTES = 300_000_000
"""Parsed rows up to this size stay in memory; more are read again for each pass."""

CLASSES = 2_000
SPELLINGS = 2 * CLASSES
"""Distinct cells in a column of labels: one class may be written in several ways."""
SLICE_VALUES = 100_000
COLUMNS = 20_000
LINE_BYTES = 16_000_000
JOINED_ROWS = 50_000_000
