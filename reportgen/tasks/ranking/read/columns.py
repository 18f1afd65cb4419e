"""Whether the rows are meant as lists, and which columns say the list, the item, the truth and the order."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.engine.features import asked_task
from reportgen.errors import InputError, named
from reportgen.loading.cells.marks import as_marks, holds_marks
from reportgen.loading.cells.numbers import read_numbers
from reportgen.loading.columns.inference import preview
from reportgen.loading.columns.layouts import PREDICTIONS, SCORES, TRUTHS
from reportgen.loading.columns.roles import LONE_MODEL, named_models, own_name
from reportgen.loading.names import folded, likely_columns, loose, matches
from reportgen.loading.sources.table import Column, InputTable
from reportgen.options import Options, every_option
from reportgen.options.declaration import flag


def _names(text: str) -> list[str]:
    return [loose(name) for name in text.split()]


_QUERIES = _names("query_id qid")
_LISTS = [*_QUERIES, *_names("query topic topic_id search_id request_id session_id list_id user_id user")]
_ITEMS = _names(
    "item_id item doc_id doc docno document_id document corpus_id passage_id pid product_id sku "
    "article_id movie_id track_id candidate_id chunk_id url"
)
_RELEVANCE = (
    TRUTHS[0],
    _names("relevance relevant is_relevant rel relevance_label relevance_grade judgment judgement"),
    _names("clicked click is_click purchased bought liked rating grade"),
    TRUTHS[1],
)
_ORDERS = (SCORES, PREDICTIONS, _names("similarity rank ranking"), _names("position distance"))
_MODELS = _names("run run_id model model_id model_name system ranker")
_TIMES = re.compile(r"time|date|^ts$|_at$")

_OF_OTHER_TASKS = (
    *("threshold", "capacity", "max_fpr", "min_recall", "min_precision", "min_accuracy", "prevalence"),
    *("positive", "probabilities", "grade", "count", "time", "baseline", "interval", "appendix"),
    *(name for name in every_option() if name.startswith("cost_")),
)

Meaning = Literal["score", "rank", "distance"]


@dataclass(frozen=True)
class Columns:
    """Of the results, or of a truth file."""

    lists: tuple[str, ...]
    items: tuple[str, ...]
    relevance: str | None = None
    scores: tuple[str, ...] = ()
    models_by: str | None = None

    @property
    def names(self) -> list[str]:
        return list(
            dict.fromkeys(
                filter(None, (*self.lists, *self.items, self.relevance, *self.scores, self.models_by))
            )
        )


def is_asked(options: Options) -> bool:
    task = asked_task(options)
    return task is not None and task.reads == "lists"


def others_options(options: Options) -> list[str]:
    """Those given that only another task can serve."""
    return [name for name in _OF_OTHER_TASKS if getattr(options, name) not in (None, ())]


def may_be_lists(table: InputTable, options: Options) -> bool:
    return not (asked_task(options) or others_options(options)) and bool(_first(_QUERIES, table.header))


def _first(names: Iterable[str], header: Sequence[str]) -> tuple[str, ...]:
    """The column with the earliest of these names, if there is one."""
    own = {loose(name): name for name in header}
    return next(((own[name],) for name in names if name in own), ())


def _only(tiers: Iterable[Iterable[str]], free: Sequence[str], option: str, table: InputTable) -> str | None:
    found = next(filter(None, ([name for name in free if loose(name) in tier] for tier in tiers)), [])
    if len(found) > 1:
        raise InputError(f"{table.name} has {named(*found)}. Choose one with {flag(option)}.", option)
    return found[0] if found else None


def _lacking(table: InputTable, what: str, *options: str) -> InputError:
    return InputError(
        f"{table.name}: no column plainly {what}. Name it with {' or '.join(map(flag, options))}. "
        f"The columns are {likely_columns(table.header)}.",
        *options,
    )


def result_columns(
    table: InputTable, options: Options, *, by_file: bool, has_truth_file: bool
) -> tuple[Columns, dict[str, str]]:
    """With each model's column, by its name."""
    lists = tuple(own_name(name, table) for name in options.rank_within) or _first(_LISTS, table.header)
    if not lists:
        raise _lacking(table, "says which list a row is in", "rank_within")
    free = [name for name in table.header if name not in lists and not matches(name, options.sliced)]
    ids = [name for name in (own_name(name, table) for name in options.id) if name not in lists]
    items = tuple(ids) or _first(_ITEMS, free)
    models = {own.name: own.score or own.prediction or "" for own in named_models(options, table, ())}
    free = [name for name in free if name not in (*items, *models.values())]
    relevance = None
    if not has_truth_file:
        relevance = (
            own_name(options.truth, table) if options.truth else _only(_RELEVANCE, free, "truth", table)
        )
        if relevance is None:
            raise _lacking(table, "says how relevant a result is", "truth", "truth_file")
        if relevance in models.values():
            raise InputError(
                f"The column {named(relevance)} cannot be both the truth and what the model said."
            )
    if not models:
        score = _only(_ORDERS, [name for name in free if name != relevance], "score", table)
        if score is None:
            raise _lacking(table, "gives the order of the results", "score")
        models = {LONE_MODEL: score}
    if options.models_by and len(models) > 1:
        message = "--models-by tells the models apart, so the other options must name one model's column."
        raise InputError(message, "models_by")
    if by_file or len(models) > 1:
        models_by = None
    elif options.models_by:
        models_by = own_name(options.models_by, table)
    else:
        models_by = next(iter(_first(_MODELS, free)), None)
    return Columns(lists, items, relevance, tuple(models.values()), models_by), models


def truth_columns(table: InputTable, results: Columns, options: Options) -> Columns:
    """Without a column of relevance, every row is relevant, as in a file of purchases."""
    if not results.items:
        raise InputError(
            "--truth-file needs --id as well: the column that names each item.", "id", "truth_file"
        )

    def counterparts(names: tuple[str, ...], usual: list[str]) -> tuple[str, ...]:
        differs = len(names) == 1 and not matches(names[0], table.header)
        return (differs and _first(usual, table.header)) or tuple(own_name(name, table) for name in names)

    lists, items = counterparts(results.lists, _LISTS), counterparts(results.items, _ITEMS)
    if options.truth:
        return Columns(lists, items, own_name(options.truth, table))
    parts = [*options.sliced, *filter(None, (options.weight, options.cluster, options.split))]
    free = [
        name for name in table.header if name and name not in (*lists, *items) and not matches(name, parts)
    ]
    relevance = _only((*_RELEVANCE, SCORES), free, "truth", table)
    free = [name for name in free if not _TIMES.search(folded(name))]
    if relevance is None and free and any(map(holds_marks, preview(table, free).values())):
        raise _lacking(table, "says how relevant an item is", "truth")
    return Columns(lists, items, relevance)


def meaning_of(column: str) -> Meaning | None:
    """What its name says that it holds."""
    words = set(re.split(r"[\W_\d]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", column))))
    if words & {"score", "scores", "similarity", "prob", "proba", "probability"}:
        return "score"
    if words & {"rank", "ranks", "ranking", "position", "pos", "place"}:
        return "rank"
    return "distance" if words & {"distance", "dist"} else None


def suit_lists(tables: Sequence[InputTable], columns: Columns, options: Options) -> bool:
    """Unlike classes and their predicted labels, which may have a query's id beside them too."""
    cells = next(filter(None, (preview(table, columns.names) for table in tables)), None)
    if cells is None or (columns.relevance and _holds_words(as_marks(cells[columns.relevance]))):
        return False
    for name in columns.scores:
        values = read_numbers(cells[name]).values
        may_be_label = loose(name) in PREDICTIONS or (options.prediction and not options.score)
        if _holds_words(cells[name]) or (
            may_be_label and not meaning_of(name) and not (values > np.floor(values)).any()
        ):
            return False
    return True


def _holds_words(column: Column) -> bool:
    numbers = read_numbers(column)
    return numbers.unreadable is not None and numbers.unreadable.sum() > np.isfinite(numbers.values).sum()
