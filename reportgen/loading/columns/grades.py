"""The columns of graded answers."""

from reportgen.engine.features import asked_reads
from reportgen.errors import InputError
from reportgen.loading.columns.roles import Model, named_models
from reportgen.loading.names import likely_columns
from reportgen.loading.sources.paths import columns_and_fields
from reportgen.loading.sources.table import InputTable
from reportgen.options import Options
from reportgen.options.declaration import flag

_NEED_A_TRUTH = (
    *("truth", "truth_file", "truth_after", "score", "prediction", "probabilities"),
    *("score_kind", "map_prediction", "class_names"),
)


def graded_models(table: InputTable, options: Options) -> tuple[Model, ...]:
    if asked_reads(options) != "marks":
        raise InputError(f"--grade does not go with --task {options.task}. Remove one.", "grade", "task")
    for name in (name for name in _NEED_A_TRUTH if getattr(options, name)):
        raise InputError(
            f"{flag(name)} does not go with --grade: a mark already says how good an answer is.",
            name,
            "grade",
        )
    if not options.grade:
        raise InputError(
            f"{table.name}: name each model's marks with --grade. "
            f"It has {likely_columns(columns_and_fields(table))}.",
            "grade",
        )
    return named_models(options, table, ())
