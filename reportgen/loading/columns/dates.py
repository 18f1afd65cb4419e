"""Whether the rows have dates that nobody named."""

import re
from contextlib import suppress

from reportgen.errors import InputError
from reportgen.loading import limits
from reportgen.loading.cells.coding import encode
from reportgen.loading.cells.times import is_time
from reportgen.loading.columns.inference import preview
from reportgen.loading.dataset import Dataset
from reportgen.loading.names import unused_names
from reportgen.loading.sources.table import Column

_MOST_COLUMNS = 200

_BIRTH = re.compile(r"birth|born|^dob$|生年", re.IGNORECASE)


def date_column(dataset: Dataset) -> str | None:
    """The first whose first rows are all dates."""
    table, roles = dataset.input.engine.tables[0], dataset.recipe.reading.roles
    used = set(roles.names) - {*roles.slices, *(each.column for each in roles.further if each.kind == "key")}
    free = unused_names(table.header, used)
    free = [name for name in free if not _BIRTH.search(name) and dataset.has(name)]
    long = dataset.input.bulky(free[:_MOST_COLUMNS])
    free = [name for name in free[:_MOST_COLUMNS] if name not in long]
    with suppress(InputError):  # a column that nobody asked for must not stop the report
        columns = preview(table, free) if free else {}
        return next((name for name, column in columns.items() if holds_dates(column)), None)
    return None


def holds_dates(column: Column) -> bool:
    """One date on every row says when the file was made, unless the rows go on."""
    if column.cells.dtype.is_nested() or column.cells.dtype.is_float():
        return False
    days = set(encode(column, dates=True).values) - {""}
    varies = column.cells.n_unique() > 1 or len(column.cells) >= limits.PREVIEW_ROWS
    return bool(days) and varies and all(map(is_time, days))
