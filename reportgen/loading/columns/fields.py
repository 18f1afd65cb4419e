"""The nested fields that the options name become columns."""

from collections.abc import Sequence

from reportgen.loading.columns.roles import asked_names
from reportgen.loading.sources.paths import with_paths
from reportgen.loading.sources.records import Records
from reportgen.loading.sources.table import InputTable
from reportgen.options import Options


def with_asked_paths(tables: Sequence[InputTable], options: Options) -> list[InputTable]:
    names = [*asked_names(options), *options.features]
    return [with_paths(own.from_the_top(names) if isinstance(own, Records) else own, names) for own in tables]
