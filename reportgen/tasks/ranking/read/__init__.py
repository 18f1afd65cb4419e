"""Results in any order become one row for each list.

opening (which columns) > rows (whole lists) > rankers (which models) > census > scoring > table
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from reportgen.errors import InputError
from reportgen.loading.columns.roles import Model, Roles, further_columns
from reportgen.loading.readers import Shaped, TaskReader, Written
from reportgen.loading.shaping.picking import compared
from reportgen.loading.shaping.sides import BY_FILE
from reportgen.options import Options
from reportgen.options.ranking import USUAL_TOP
from reportgen.tasks.ranking.measure import TASK
from reportgen.tasks.ranking.measure.sums import METRICS
from reportgen.tasks.ranking.read.census import take_census
from reportgen.tasks.ranking.read.columns import is_asked
from reportgen.tasks.ranking.read.opening import Opened, opened_as_lists
from reportgen.tasks.ranking.read.rankers import Ranker, rankers_of, stacked_sides
from reportgen.tasks.ranking.read.rows import Parts, compact_rows, in_parts
from reportgen.tasks.ranking.read.scoring import score_lists
from reportgen.tasks.ranking.read.table import list_table, ndcg_column
from reportgen.tasks.ranking.read.trec import trec_table


def _lists(written: Written, options: Options) -> Shaped | None:
    opened = opened_as_lists(written, options)
    if opened is None:
        return None
    if written.stand_in:
        models = tuple(Model(name, score=column) for name, column in opened.models.items())
        return [*opened.results.engine.tables], Roles(written.stand_in, models, task=TASK), opened.conditions
    if options.window and not is_asked(options):
        raise InputError(
            "--window needs --task ranking here, to keep each date's lists apart.", "window", "task"
        )
    if options.decide_on in TASK.declared.keys() - METRICS:
        raise InputError(f"--decide-on cannot be {options.decide_on} for a ranking.", "decide_on")
    parts = in_parts(
        [
            (each, each.columns.names, partial(compact_rows, each.columns, files, options))
            for each, files in zip(opened.sources, (opened.files, {}), strict=False)
        ]
    )
    rankers = rankers_of(parts, opened.models, _sides(opened, parts, options), options)
    has_items, file = bool(opened.results.columns.items), written.tables[0].name
    census = take_census(parts, rankers, options.top or USUAL_TOP, has_items, file)
    criterion = next(name for name in (options.decide_on, "ndcg") if name in METRICS)
    scored = parts.map(partial(score_lists, rankers, census, criterion))
    del parts  # the rows take far more memory than all that follows
    table = list_table(scored, opened, [ranker.name for ranker in rankers], options)
    weight, split = (name and opened.column(name) for name in (options.weight, options.split))
    roles = Roles(
        "",
        tuple(Model(ranker.name, prediction=ndcg_column(ranker.name)) for ranker in rankers),
        weight=weight,
        slices=tuple(dict.fromkeys(map(opened.column, options.sliced))),
        further=further_columns(options, opened.column),
        split=split,
        layout="TREC" if opened.are_runs else None,
        task=census.task,
    )
    return [table], _with_settings(roles, opened, rankers, options), opened.conditions


def _sides(opened: Opened, parts: Parts, options: Options) -> list[str]:
    """In the order in which --where names them, else in that of their first rows."""
    columns = opened.results.columns
    if not (columns.models_by or opened.files):
        return []
    sides = stacked_sides(parts, columns, options, are_runs=opened.are_runs)
    asked = [compared(value) for value in opened.conditions.get(columns.models_by or "", ())]
    return sorted(sides, key=lambda side: [*asked, compared(side)].index(compared(side)))


def _with_settings(roles: Roles, opened: Opened, rankers: Sequence[Ranker], options: Options) -> Roles:
    columns, several = opened.results.columns, len(opened.models) > 1
    settings = [
        *(("rank_within", name) for name in columns.lists),
        ("top", str(options.top or USUAL_TOP)),
        *(("id", name) for name in columns.items if not options.id),
        *(("truth", each.columns.relevance) for each in opened.sources if each.columns.relevance),
        *(
            (
                "prediction" if options.prediction and not options.score else "score",
                f"{name}={column}" if several and name != column else column,
            )
            for name, column in opened.models.items()
        ),
        *dict.fromkeys(("better", "lower" if ranker.lowest_first else "higher") for ranker in rankers),
    ]
    if rankers[0].side and not options.models_by:
        settings.append(("models_by", columns.models_by or BY_FILE))
    return replace(
        roles,
        stated=tuple(each for each in settings if getattr(options, each[0])),
        implied=tuple(each for each in settings if not getattr(options, each[0])),
    )


READER = TaskReader(recipe=lambda planning: planning.recipe, table=trec_table, cases=_lists)
