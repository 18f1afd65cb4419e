"""Which column plays which part, as the options say."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, Literal

from reportgen.engine.task import Task
from reportgen.errors import InputError, named
from reportgen.loading.columns.layouts import KNOWN_NAMES, class_columns
from reportgen.loading.names import likely_columns, loose, matches, position
from reportgen.loading.sources.headers import Recognise
from reportgen.loading.sources.joining import in_truth_file
from reportgen.loading.sources.table import InputTable
from reportgen.options import Options
from reportgen.options.declaration import flag
from reportgen.options.models import KINDS, Kind
from reportgen.records.measures import Direction
from reportgen.records.source import Doubt

LONE_MODEL = "model"
BARE = "{class}"


@dataclass(frozen=True)
class Probabilities:
    pattern: str
    """As the user would write it. Without class columns, the name of one column of lists."""
    columns: tuple[tuple[str, str], ...] | None = None
    """Each class and its column."""
    known_only: bool = False
    """Of these columns, only those count whose class is among the labels."""

    @property
    def names(self) -> list[str]:
        return [self.pattern] if self.columns is None else [column for _, column in self.columns]

    def renamed(self, rename: Callable[[str], str]) -> "Probabilities":
        if self.columns is None:
            return replace(self, pattern=rename(self.pattern))
        return replace(self, columns=tuple((label, rename(column)) for label, column in self.columns))


@dataclass(frozen=True)
class Model:
    name: str
    score: str | None = None
    prediction: str | None = None
    probabilities: Probabilities | None = None
    low: str | None = None
    high: str | None = None
    """The ends of a prediction interval."""

    @property
    def bounds(self) -> list[str]:
        return [*filter(None, (self.low, self.high))]

    @property
    def names(self) -> list[str]:
        return [
            *filter(None, (self.score, self.prediction)),
            *self.bounds,
            *(self.probabilities.names if self.probabilities else ()),
        ]

    def renamed(self, rename: Callable[[str], str]) -> "Model":
        """With other names for its columns, whatever parts they play."""
        parts = {each.name: getattr(self, each.name) for each in fields(self) if each.name != "name"}
        changed: dict[str, Any] = {
            part: rename(own) if isinstance(own, str) else own.renamed(rename)
            for part, own in parts.items()
            if own
        }
        return replace(self, **changed)


@dataclass(frozen=True)
class Further:
    """A column that batches carry under the name of its role."""

    role: str
    column: str
    kind: Literal["cost", "key", "number"]


@dataclass(frozen=True)
class Roles:
    truth: str
    """Empty for graded answers. Each model's marks are then its `prediction`."""
    models: tuple[Model, ...]
    count: str | None = None
    weight: str | None = None
    slices: tuple[str, ...] = ()
    further: tuple[Further, ...] = ()
    split: str | None = None
    time: tuple[str, ...] = ()
    series: tuple[str, ...] = ()
    cutoff: tuple[str, ...] = ()
    """Each of these three may span several columns, such as a year and a month."""
    label_sets: bool = False
    """Whether the truth and the predictions hold any number of labels in each row."""
    layout: str | None = None
    inferred: bool = False
    """Whether the model's columns were."""
    confidence: bool = False
    """Whether the layout says that the score is confidence in the predicted label."""
    missing: tuple[str, ...] = ()
    """How the layout spells a missing value."""
    originals: tuple[tuple[str, str], ...] = ()
    """For --models-by: each model's column, and what the files call it."""
    better: Direction | None = None
    """Which marks are better, where a tool's files say."""
    implied: tuple[tuple[str, str], ...] = ()
    """Further options that the files made needless, with their values."""
    task: Task | None = None
    """The one that gathered the rows into cases. The models' columns are then of its making."""
    stated: tuple[tuple[str, str], ...] = ()
    """The options that it was given for that, with their values."""
    doubts: tuple[Doubt, ...] = ()
    """Those that arose in opening the files."""
    failures: tuple[tuple[str, int], ...] = ()
    """By model, the answers that ended in an error, where a tool's files say."""

    def original(self, column: str) -> str:
        return dict(self.originals).get(column, column)

    @property
    def suit_quantities_only(self) -> bool:
        has_baseline = any(each.role == "baseline" for each in self.further)
        return bool(self.time or has_baseline or any(model.bounds for model in self.models))

    @property
    def placing(self) -> tuple[str, ...]:
        """The columns that place a row in its series."""
        return *self.time, *self.series, *self.cutoff

    @property
    def predictions(self) -> list[str]:
        return list(dict.fromkeys(model.prediction for model in self.models if model.prediction))

    @property
    def set_columns(self) -> list[str]:
        return [self.truth, *self.predictions] if self.label_sets else []

    @property
    def names(self) -> list[str]:
        outputs = [name for model in self.models for name in model.names]
        others = (self.count, self.weight, *self.slices, self.split, *(each.column for each in self.further))
        return list(dict.fromkeys(filter(None, [self.truth, *outputs, *others, *self.placing])))


def recogniser(options: Options) -> Recognise:
    """What helps to find a header: the conventional names, and the options' own with their parts."""
    paths = [name.split(".") for name in asked_names(options)]
    parts = (
        ".".join(own)
        for path in paths
        for at in range(len(path))
        for own in (path[: at + 1], path[at : at + 1])
    )
    return (KNOWN_NAMES | {loose(part) for part in parts if part}).__contains__


def asked_names(options: Options) -> list[str]:
    """All that the options may mean as the name of a column."""
    outputs = [column for _, text in options.outputs for _, column in _splits(text)]
    given = (
        options.truth,
        *options.id,
        *options.rank_within,
        options.count,
        options.weight,
        options.cluster_column,
        options.split,
        *(name for text in (options.time, options.series) if text for name in (text, *text.split(","))),
        options.cutoff,
        options.baseline,
        options.models_by,
        options.cost_fp,
        options.cost_fn,
        *(end for text in options.interval for end in text.rpartition("=")[2].split(",")),
        *(condition.partition("=")[0] for condition in options.where),
        *options.sliced,
        *outputs,
    )
    return [name.strip() for name in given if isinstance(name, str) and name]


def own_name(name: str, table: InputTable) -> str:
    return table.header[position(name, table.header, table.name)]


def further_columns(options: Options, find: Callable[[str], str]) -> tuple[Further, ...]:
    kinds: dict[str, Literal["cost", "key", "number"]]
    kinds = {"cost_fp": "cost", "cost_fn": "cost", "cluster": "key", "baseline": "number"}
    given = {role: getattr(options, role) for role in kinds} | {"cluster": options.cluster_column}
    return tuple(
        Further(role, find(name), kinds[role]) for role, name in given.items() if isinstance(name, str)
    )


def spanned(text: str | None, table: InputTable, truth_file: InputTable | None) -> tuple[str, ...]:
    """One column or, if none has that name, several between commas."""
    if not text:
        return ()
    is_one = any(matches(text, each.header) for each in (table, truth_file) if each)
    return tuple(from_either(name, table, truth_file) for name in ([text] if is_one else text.split(",")))


def from_either(name: str, table: InputTable, truth_file: InputTable | None) -> str:
    """A slice, weight or count may be kept beside the predictions or beside the truth."""
    if truth_file and not matches(name, table.header) and matches(name, truth_file.header):
        return in_truth_file(own_name(name, truth_file))
    return own_name(name, table)


def named_models(options: Options, table: InputTable, taken: Sequence[str]) -> tuple[Model, ...]:
    """Options with one NAME are one model. So are those without a name, unless a kind repeats."""
    given = list(_given(options, table))
    unnamed = [kind for name, kind, _ in given if name is None]
    lone = len(unnamed) == len(set(unnamed))
    first_unnamed = next(
        (text for kind in KINDS for name, own, text in given if not name and own == kind), ""
    )
    shared = LONE_MODEL if len(unnamed) == len(given) else first_unnamed
    parts: dict[str, dict[Kind, str]] = {}
    for name, kind, text in given:
        name = name or _without_placeholder(shared if lone else text)
        if kind in parts.setdefault(name, {}):
            raise InputError(
                f"{flag(kind)} is given twice for the model {named(name)}. Name each model, as in NAME=COL.",
                kind,
            )
        parts[name][kind] = text
    used = {*taken, *(text for _, kind, text in given if kind != "probabilities")}
    free = [name for name in table.header if name and name not in used]
    patterns = [text for _, kind, text in given if kind == "probabilities"]
    return tuple(
        Model(
            name,
            own.get("score"),
            own.get("prediction") or own.get("grade"),
            _probabilities(own.get("probabilities"), patterns, free, table),
        )
        for name, own in parts.items()
    )


def _given(options: Options, table: InputTable) -> Iterator[tuple[str | None, Kind, str]]:
    for kind, text in options.outputs:
        name, column = max(_splits(text), key=partial(_how_well_found, table.header))
        is_pattern = kind == "probabilities" and BARE in column
        yield name.strip() or None, kind, column.strip() if is_pattern else own_name(column, table)


def _splits(text: str) -> list[tuple[str, str]]:
    """Each way to read it as [NAME=]COL, since both may hold an equals sign, as in C=0.1=p."""
    return [("", text), *((text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == "=")]


def _how_well_found(header: Sequence[str], split: tuple[str, str]) -> tuple[bool, bool, int]:
    """The longest that is a column as written, else loosely. Of none, the last, for the error to name."""
    name, column = split
    exact = bool(class_columns(column.strip(), header)) if BARE in column else column.strip() in header
    found = exact or bool(name and matches(column, header))
    return exact, found, len(column) if found else len(name)


def _without_placeholder(text: str) -> str:
    return text.replace(BARE, "").strip("_.- ") or text if BARE in text else text


def _probabilities(
    pattern: str | None, patterns: Sequence[str], free: Sequence[str], table: InputTable
) -> Probabilities | None:
    if pattern is None:
        return None
    if BARE not in pattern:
        return Probabilities(pattern)
    # Beside p_{class}, the columns of p_new_{class} are another model's.
    narrower = {
        name for other in patterns if len(other) > len(pattern) for _, name in class_columns(other, free)
    }
    columns = class_columns(pattern, [name for name in free if name not in narrower])
    if not columns:
        raise InputError(
            f"No column of {table.name} fits --probabilities {named(pattern)}. "
            f"It has {likely_columns(table.header)}.",
            "probabilities",
        )
    return Probabilities(pattern, columns, known_only=pattern == BARE)
