"""The files and the options become sources of results and of truth, if they are a ranking's."""

from dataclasses import dataclass

from reportgen.errors import InputError
from reportgen.loading.columns.roles import from_either
from reportgen.loading.names import matches
from reportgen.loading.readers import Written
from reportgen.loading.shaping.picking import Conditions, conditions_of, picked, picked_truth, refuse_if_none
from reportgen.loading.shaping.sides import is_by_file, models_of_files
from reportgen.loading.sources.delimited import Delimited
from reportgen.loading.sources.engines import Local
from reportgen.loading.sources.joining import shown
from reportgen.options import Options
from reportgen.options.declaration import flag
from reportgen.tasks.ranking.read.columns import (
    is_asked,
    may_be_lists,
    others_options,
    result_columns,
    suit_lists,
    truth_columns,
)
from reportgen.tasks.ranking.read.rows import Source, lists_have_rows
from reportgen.tasks.ranking.read.trec import RUN


@dataclass(frozen=True)
class Opened:
    results: Source
    truth: Source | None
    models: dict[str, str]
    """Each one's column."""
    files: dict[str, str]
    """Each one's model, if they may hold different ones."""
    conditions: Conditions
    are_runs: bool

    @property
    def sources(self) -> list[Source]:
        return [self.results, *filter(None, [self.truth])]

    def column(self, name: str) -> str:
        """Of the results, or else of the truth file."""
        truth = self.truth.engine.tables[0] if self.truth else None
        return shown(from_either(name, self.results.engine.tables[0], truth))

    @property
    def picks_lists(self) -> bool:
        """Whether --where takes away lists that the truth file cannot tell from those without results."""
        header = self.truth.engine.tables[0].header if self.truth else ()
        names = (shown(name) for name in self.conditions if name != self.results.columns.models_by)
        return any(not matches(name, header) for name in names)


def opened_as_lists(written: Written, options: Options) -> Opened | None:
    """None if the rows are another task's."""
    first = written.tables[0]
    if is_asked(options) or (first.header == RUN and may_be_lists(first, options)):
        for name in others_options(options):
            remedy = "Weigh whole lists with --weight." if name == "count" else "Remove it, or check --task."
            raise InputError(f"{flag(name)} does not go with a ranking. {remedy}", name, "task")
        return _opened(written, options)
    if not may_be_lists(first, options):
        return None
    try:
        opened = _opened(written, options)
        holds_numbers = all(suit_lists(each.engine.tables, each.columns, options) for each in opened.sources)
        return opened if holds_numbers and lists_have_rows(opened.results, opened.files) else None
    except InputError:  # whatever is amiss is then told in the terms of the task that remains
        return None


def _opened(written: Written, options: Options) -> Opened:
    first, truth_file = written.tables[0], next(iter(written.truth), None)
    are_runs = all(table.header[: len(RUN)] == RUN for table in written.tables)
    if are_runs and not (options.truth_file or written.stand_in):
        raise InputError(f"{first.name} is a TREC run. Name its qrels with --truth-file.", "truth_file")
    by_file = is_by_file(options, written.tables) or (
        are_runs and len(written.files) > 1 and not options.models_by
    )
    columns, models = result_columns(first, options, by_file=by_file, has_truth_file=truth_file is not None)
    conditions = conditions_of(options.where, first, truth_file)
    own = {name: values for name, values in conditions.items() if name == shown(name)}
    tables = [
        each.expecting_numbers(columns.scores) if isinstance(each, Delimited) else each
        for each in written.tables
    ]
    if own:
        refuse_if_none(tables, own)
    truth = None
    if truth_file:
        truth = Source(
            Local(picked_truth(written.truth, conditions)), truth_columns(truth_file, columns, options)
        )
    files = (
        dict(zip((table.name for table in tables), models_of_files(written.files), strict=True))
        if by_file
        else {}
    )
    results = Source(written.engine([picked(table, own) for table in tables]), columns)
    return Opened(results, truth, models, files, conditions, are_runs)
