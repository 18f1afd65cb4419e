"""How much is read at once, and how much is too much. docs/input.md states these figures."""

BATCH_ROWS = 250_000
BATCH_VALUES = 1_500_000
"""Fewer rows make a batch when each has many probabilities."""
VALUES_PER_SET = 100
"""What a cell with a set of labels counts as, before it is known how many labels there are."""
PREVIEW_ROWS = 1_000
TELLING_ROWS = 10
"""Fewer rows can look like anything, and raise no doubt about how they were read."""
LONG_CELL_BYTES = 1_000
"""A column whose cells are longer on average is read only if an option asks for it."""
BULKY_BYTES = 20_000_000
"""In less than this, as in a small Parquet file, long cells do no harm."""
KEPT_BYTES = 300_000_000
"""Parsed rows up to this size stay in memory; more are read again for each pass."""
SPOOLED_FROM_BYTES = 10_000_000
SPOOLED_BYTES = 2_000_000_000
"""Text of that size, whose features will be read, is parsed once into a temporary file of up to this."""

CLASSES = 2_000
SPELLINGS = 2 * CLASSES
"""Distinct cells in a column of labels: one class may be written in several ways."""
SLICE_VALUES = 100_000
COLUMNS = 20_000
LINE_BYTES = 16_000_000
JOINED_ROWS = 50_000_000
TIMED_ROWS = 10_000_000
"""With --time, which holds them all."""
MODELS = 50
"""Of --models-by."""

JSON_BYTES = 200_000_000
JSON_VALUES = 10_000_000
"""Of a JSON document, which is held whole as Python objects. JSON Lines has no such limit."""
JSON_DEPTH = 100
"""Lists and objects within each other, in any JSON."""
SHEET_CELLS = 20_000_000
"""In the rectangle around a sheet's cells, all of which is held."""
EMPTY_SHEET_CELLS = 1_000_000
"""Where they are also nine in ten of that rectangle."""
UNPACKED_BYTES = 2_000_000_000
"""Of one sheet, one array of an .npz file, or one .eval log."""


def rows_per_batch(values: int) -> int:
    """For rows of so many values."""
    return max(1, min(BATCH_ROWS, BATCH_VALUES // values))


def longest_cell(rows: int | None) -> float:
    """The mean length, in bytes, past which a column of so many rows is bulky."""
    return max(LONG_CELL_BYTES, BULKY_BYTES / rows) if rows else LONG_CELL_BYTES
