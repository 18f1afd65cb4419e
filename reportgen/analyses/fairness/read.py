"""The protected columns and their reference groups, in the plan's spelling."""

from reportgen.analyses.fairness.record import Protected
from reportgen.errors import InputError, named, suggestion
from reportgen.loading.cells.labels import key
from reportgen.loading.dataset import Dataset
from reportgen.loading.names import matches, position, tidy
from reportgen.loading.readers import AnalysisReader
from reportgen.options import Options
from reportgen.options.review import ReviewOptions
from reportgen.tallies.rows import Plan, SlicePlan

_AS_TYPED = str.maketrans({" ": "", ",": "", "–": "-", "≥": ">="})


def protected_columns(plan: Plan, options: ReviewOptions) -> dict[str, str | None]:
    """Each column, and its reference group if the user chose one."""
    names = [column.column for column in plan.slices]
    references: dict[str, str | None] = {
        names[position(n, names, "the data")]: None for n in options.protected
    }
    protected = list(references)
    for name, value in options.reference_group.items():
        if not (places := matches(name, protected)):
            message = (
                f"--reference-group: {named(name)} is no --protected column. {suggestion(name, protected)}"
            )
            raise InputError(message, "reference_group", "protected")
        column = protected[places[0]]
        references[column] = _group(plan.slices[names.index(column)], value)
    return references


def _group(column: SlicePlan, value: str) -> str:
    groups = [each.value for each in column.values]

    def typed(text: str) -> str:
        """A band such as "30 – 39" is typed as 30-39, and "≥ 60" as >=60."""
        return key(tidy(text).translate(_AS_TYPED) if column.kind == "band" else tidy(text))

    if same := [group for group in groups if typed(group) == typed(value)]:
        return same[0]
    message = f"--reference-group: {named(column.column)} has no group {value!r}. {suggestion(value, groups)}"
    raise InputError(message, "reference_group")


def _prepare(dataset: Dataset, options: Options) -> Dataset:
    return dataset.noting(Protected(references=protected_columns(dataset.plan, options)))


READER = AnalysisReader(_prepare)
