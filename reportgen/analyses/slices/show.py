"""Where a model fails: a dot-and-interval chart per column, and a timeline for dates."""

import datetime
import math
from collections.abc import Iterator
from dataclasses import replace

from reportgen.analyses.slices.record import (
    BiasedSlice,
    SkillBetweenSlices,
    SliceEvidence,
    SliceRegression,
    UnevenErrors,
    WeakSlice,
)
from reportgen.document.blocks import Block, Cell, Figure, Table, paired
from reportgen.document.findings import Placeholders, further_values
from reportgen.document.sections.charts import Dated, dot, metric_axis, pen_of, ruler, strip, timeline
from reportgen.document.sections.tables import (
    Column,
    how_to_read,
    metric_column,
    number_column,
    omitted,
    rows_column,
    table_of,
)
from reportgen.document.text.subject import Subject
from reportgen.document.view import Contribution
from reportgen.plots.axis import Axis
from reportgen.records.measures import Unit
from reportgen.records.slices import Slice, SliceBias, SliceColumn
from reportgen.result import ModelResult

_MOST_ROWS, _MOST_PERIODS, _MODELS_PER_TABLE = 24, 8, 3


SliceRow = tuple[Slice, ...]
"""One slice, for each model in turn."""

Flag = SliceEvidence | BiasedSlice

Flags = dict[tuple[str, str], Flag]
"""By model and slice value."""


def slices(subject: Subject) -> list[Block]:
    """The columns in which something was found come first."""
    say, blocks, groups = subject.say, list[Block](), _models_by_table(subject)
    for column in sorted(subject.result.slice_columns, key=lambda column: not _flags(subject, column)):
        if not (parts := _parts(subject.result.models[0], column)):
            continue
        dated = column.kind in ("day", "week", "month") and any(part.role == "value" for part in parts)
        if dated:
            timelines = [_timeline(subject, models, column) for models in groups]
            blocks += paired([*timelines, how_to_read(subject, say("slices.timeline_reading"))])
        tables = [
            _table(subject, models, column, _MOST_PERIODS if dated else _MOST_ROWS) for models in groups
        ]
        blocks += [replace(tables[0], title="" if dated else _title(subject, column)), *tables[1:]]
    if blocks and isinstance(last := blocks[-1], Table):
        blocks[-1] = replace(
            last, note=say.sentences(last.note, say("slices.reading"), subject.by_task("slice_caution"))
        )
    return blocks


def _models_by_table(subject: Subject) -> list[list[ModelResult]]:
    """Page 1's models, in groups that are judged on one metric and fit in one table."""
    names = {model.name for model in subject.leading}
    groups: dict[str, list[ModelResult]] = {}
    for model in (model for model in subject.result.models if model.name in names):
        groups.setdefault(model.skill_metric, []).append(model)
    tables = [
        group[i : i + _MODELS_PER_TABLE]
        for group in groups.values()
        for i in range(0, len(group), _MODELS_PER_TABLE)
    ]
    return sorted(tables, key=lambda models: all(model is not subject.focus for model in models))


def _parts(model: ModelResult, column: SliceColumn) -> list[Slice]:
    return [part for part in model.slices if part.column == column.column]


def _flags(subject: Subject, column: SliceColumn) -> Flags:
    """A regression outranks a weakness, and that a bias."""
    return {
        (finding.model, evidence.slice): evidence
        for kind in (BiasedSlice, WeakSlice, SliceRegression)
        for finding, evidence in subject.evidence
        if isinstance(evidence, kind) and evidence.column == column.column and finding.model is not None
    }


def _leading_flags(subject: Subject, flags: Flags) -> tuple[str, set[str], list[str]]:
    """A finding's code, slice values, and the models that have it in every one of them. Page 1's first."""
    places: dict[tuple[str, str], set[str]] = {}
    for (model, value), evidence in flags.items():
        places.setdefault((model, evidence.code), set()).add(value)
    ranks = (SliceRegression.code, WeakSlice.code, BiasedSlice.code)
    lead, code = min(places, key=lambda key: (key[0] != subject.focus.name, ranks.index(key[1])))
    values = places[lead, code]
    return code, values, [model for model, other in places if other == code and places[model, code] >= values]


def _title(subject: Subject, column: SliceColumn) -> str:
    say, name, flags = subject.say, subject.column(column.column), _flags(subject, column)
    parts = _parts(subject.focus, column)
    if flags:
        code, values, models = _leading_flags(subject, flags)
        weak = subject.quoted_list(subject.slice_value(part) for part in parts if part.value in values)
        title = say(f"slices.{code}_title", column=name, values=weak)
        who = subject.quoted_list(models, 2)
        return say("slices.in_models", text=title, models=who) if subject.several else title
    for kind, key in ((SkillBetweenSlices, "between"), (UnevenErrors, "uneven")):
        if any(isinstance(e, kind) and dict(e)["column"] == column.column for _, e in subject.evidence):
            return say(f"slices.{key}_title", column=name)
    if any(part.explained for part in parts):
        return say(f"slices.{'narrow' if subject.result.classes else 'wide'}_title", column=name)
    tested = any(part.versus_others or part.gaps for part in parts)
    return say("slices.even_title" if tested else "slices.untested_title", column=name)


def _timeline(subject: Subject, models: list[ModelResult], column: SliceColumn) -> Figure:
    name = models[0].skill_metric

    def dated(model: ModelResult) -> Dated:
        parts = (part for part in _parts(model, column) if part.role == "value")
        return [(datetime.date.fromisoformat(part.value), part.metrics[name]) for part in parts]

    note = subject.say(f"slices.timeline_{column.kind}", metric=subject.say.metric(name))
    return Figure(
        _title(subject, column), note, timeline(subject, name, [(m, dated(m)) for m in models], 125)
    )


def _table(subject: Subject, models: list[ModelResult], column: SliceColumn, most: int) -> Table:
    """One row per slice, with each model's skill metric as a number and as a dot."""
    say, name, flags = subject.say, _plotted(subject, models[0], column), _flags(subject, column)
    every = list(zip(*(_parts(model, column) for model in models), strict=True))
    shown = _chosen(every, {value for _, value in flags}, name, most)
    labels = [_label(subject, parts, models, flags) for parts in shown]
    columns = [
        [Cell(subject.column(column.column)), *labels],
        rows_column(subject, (p[0].rows for p in shown)),
    ]
    beside = [other for other in subject.focus.headline if other != name][: 3 - len(models)]
    if subject.result.positive:
        counts = ("–" if part.positives is None else say.numbers.count(part.positives) for part, *_ in shown)
        columns.append(number_column(say("column.positives"), counts))
        beside = [rate for rate in ("recall", "false_positive_rate") if rate != name]
    elif name == "accuracy":
        beside = []
    elif any(part.sole_class for part, *_ in shown):
        beside = ["accuracy"]
    for metric in dict.fromkeys((*beside, name)):
        if metric in shown[0][0].metrics:
            columns.append(_values(subject, metric, shown, models, flags))
    if any(
        isinstance(evidence, BiasedSlice) and evidence.column == column.column
        for _, evidence in subject.evidence
    ):
        columns.insert(-1, _biases(subject, shown))
    axis, colours = (
        _axis(subject, models[0], name, shown),
        [pen_of(subject, model).colour for model in models],
    )
    strips = [ruler(subject, axis)]
    for parts, skill in zip(shown, columns[-1][1:], strict=True):
        dots = [dot(p.metrics[name], colour, p.too_small) for p, colour in zip(parts, colours, strict=True)]
        strips.append(strip(subject, axis, dots, models[0].metrics[name].value, skill.text))
    return table_of("", [*columns, strips], _note(subject, models, name, len(shown), every), "slices")


def _plotted(subject: Subject, model: ModelResult, column: SliceColumn) -> str:
    """The skill metric, unless most of the slices that are judged hold one class and so have none."""
    judged = [part for part in _parts(model, column) if not part.too_small]
    if 2 * sum(part.sole_class is not None for part in judged) <= len(judged):
        return model.skill_metric
    return "accuracy" if subject.result.positive is None else "recall"


def _values(
    subject: Subject, name: str, shown: list[SliceRow], models: list[ModelResult], flags: Flags
) -> Column:
    """A lone model's values have their ranges; several models' stand in turn."""
    heading, *values = metric_column(subject, name, [p.metrics[name] for parts in shown for p in parts])
    column, in_turn = [heading], iter(values)
    for parts in shown:
        cell = next(in_turn) if len(parts) == 1 else Cell(" / ".join(next(in_turn).text for _ in parts))
        on_slice = _flags_on(parts[0], models, flags).values()
        flagged = any(isinstance(flag, SliceEvidence) and flag.metric == name for flag in on_slice)
        column.append(replace(cell, style="number worse" if flagged else "number"))
    return column


def _biases(subject: Subject, shown: list[SliceRow]) -> Column:
    """Each model's mean prediction, above the actual mean. Of many classes, only where one is off."""
    say, column = subject.say, [Cell(subject.say("slices.bias_column"), style="number")]
    has_many = bool(subject.result.classes) and subject.result.positive is None
    for parts in shown:
        biased = [part.bias for part in parts if part.bias and part.bias.outcome == "biased"]
        biases = biased[:1] if has_many else [part.bias for part in parts if part.bias]
        if not biases:
            column.append(Cell("–", style="number"))
            continue
        first = biases[0]
        actual, *predicted = _means(subject, first, first.actual, *(bias.predicted for bias in biases))
        said = " / ".join(predicted)
        if has_many:
            about = say("slices.confidence") if first.label is None else subject.kind(first.label)
            said = say("format.of_model", model=about, text=said)
        column.append(Cell(said, say("slices.actual", value=actual), "number worse" if biased else "number"))
    return column


def _means(subject: Subject, bias: SliceBias | BiasedSlice, *values: float) -> list[str]:
    """With the digits that the bias's range supports."""
    unit: Unit = "percent" if subject.result.classes else "quantity"
    numbers = subject.say.numbers
    decimals = numbers.decimals(unit, [bias.actual, bias.predicted], bias.high - bias.low)
    return [numbers.write(unit, value, decimals) for value in values]


def _flags_on(part: Slice, models: list[ModelResult], flags: Flags) -> dict[str, Flag]:
    return {model.name: flag for model in models if (flag := flags.get((model.name, part.value)))}


def _chosen(every: list[SliceRow], flagged: set[str], name: str, most: int) -> list[SliceRow]:
    """All the flagged slices, first. Then, in their own order, the worst of the rest and the largest."""

    def shortfall(parts: SliceRow) -> float:
        values = (
            -m.value if m.better == "higher" else m.value
            for p in parts
            if (m := p.metrics[name]).value is not None
        )
        return -math.inf if parts[0].too_small else max(values, default=-math.inf)

    weak = sorted((parts for parts in every if parts[0].value in flagged), key=shortfall, reverse=True)
    rest = [parts for parts in every if parts[0].value not in flagged]
    room = max(most - len(weak), 3)
    ranked = [
        *sorted(rest, key=shortfall, reverse=True)[: room // 2],
        *sorted(rest, key=lambda p: -p[0].rows),
    ]
    kept = list(dict.fromkeys(parts[0].value for parts in ranked))[:room]
    return weak + [parts for parts in rest if parts[0].value in kept]


def _axis(subject: Subject, model: ModelResult, name: str, shown: list[SliceRow]) -> Axis:
    """Every dot fits, but the ranges of slices too small to judge may run off the ends."""
    judged = [parts for parts in shown if not parts[0].too_small] or shown
    values = [model.metrics[name].value, *(part.metrics[name].value for parts in shown for part in parts)]
    return metric_axis(subject, name, (part.metrics[name] for parts in judged for part in parts), *values)


def _label(subject: Subject, parts: SliceRow, models: list[ModelResult], flags: Flags) -> Cell:
    """A mark names its models, unless it is true of all in the table."""
    say, part = subject.say, parts[0]
    name = subject.name(subject.slice_value(part))
    marks, by_model = [], _flags_on(part, models, flags)
    for code in sorted({flag.code for flag in by_model.values()}):
        mark, who = say(f"slices.{code}"), [subject.name(m) for m, e in by_model.items() if e.code == code]
        if len(who) < len(models):
            mark = say("format.of_model", model=say.listed(who), text=mark)
        marks.append(mark)
    if marks:
        return Cell(name, " ".join(marks), "worse")
    if any(own.explained for own in parts):
        return Cell(name, say("slices.narrow" if subject.result.classes else "slices.wide"))
    if part.sole_class is not None:
        return Cell(name, say("slices.sole_class", kind=subject.kind(part.sole_class)))
    return Cell(name, say("slices.too_small"), "quiet") if part.too_small else Cell(name)


def _note(subject: Subject, models: list[ModelResult], name: str, shown: int, every: list[SliceRow]) -> str:
    say = subject.say
    overall, order = say.show(name, models[0].metrics[name]).value, ""
    if subject.several:
        overall = say("format.aside", text=overall, aside=subject.name(models[0].name))
        order = say("slices.order", models=" / ".join(subject.name(model.name) for model in models))
    rest = subject.result.rows - sum(parts[0].rows for parts in every)
    return say.sentences(
        order,
        say("slices.note", metric=say.metric_inline(name), overall=overall),
        omitted(subject, "slices.omitted", shown, len(every)),
        say("slices.too_few", rows=subject.rows(rest)) if rest else "",
    )


@further_values.register
def _(evidence: WeakSlice | SliceRegression, subject: Subject, model: ModelResult) -> Placeholders:
    rival = evidence.others if isinstance(evidence, WeakSlice) else evidence.reference_value
    value, other = subject.say.values(evidence.metric, evidence.value, rival)
    variant = {"recall": "recall_", "false_positive_rate": "alarms_"}.get(evidence.metric, "")
    kind = ""
    if isinstance(evidence, WeakSlice) and evidence.loses_to_its_mean:
        variant = "mean_"
    elif isinstance(evidence, WeakSlice) and evidence.sole_class is not None:
        variant = "sole_alarms_" if evidence.metric == "false_positive_rate" else "sole_"
        kind = subject.kind(evidence.sole_class)
    return {
        "variant": variant,
        "kind": kind,
        "slice": subject.slice_name(evidence.column, evidence.slice),
        "metric": subject.say.metric_inline(evidence.metric),
        "rows": subject.rows(evidence.rows),
        "value": value,
        "other": other,
    }


@further_values.register
def _(biased: BiasedSlice, subject: Subject, model: ModelResult) -> Placeholders:
    say = subject.say
    predicted, actual, *ends = _means(
        subject, biased, biased.predicted, biased.actual, biased.low, biased.high
    )
    effects = (
        _effect(subject, weak)
        for finding, weak in subject.evidence
        if isinstance(weak, WeakSlice) and finding.model == model.name and biased.explains(weak, model)
    )
    return {
        "variant": f"{_what_is_said(subject, biased)}_",
        "fault": _bias_in_words(subject, biased),
        "rows": subject.rows(biased.rows),
        "kind": _class_of(subject, biased),
        "predicted": predicted,
        "actual": actual,
        "range": say.span(*ends),
        "more": say.sentences(*effects, say("finding.biased_slice.action")),
    }


def _effect(subject: Subject, weak: WeakSlice) -> str:
    if weak.loses_to_its_mean:
        return subject.say("finding.biased_slice.effect.mean")
    value, other = subject.say.values(weak.metric, weak.value, weak.others)
    return subject.say(f"finding.biased_slice.effect.{weak.metric}", value=value, other=other)


def _what_is_said(subject: Subject, biased: BiasedSlice) -> str:
    if not subject.result.classes:
        return "amount"
    return "probability" if subject.result.positive is not None or biased.label is not None else "confidence"


def _class_of(subject: Subject, biased: BiasedSlice) -> str:
    return subject.positive if biased.label is None else subject.kind(biased.label)


def _bias_in_words(subject: Subject, biased: BiasedSlice) -> str:
    """ "predictions run low for age “young”"."""
    said = "class" if biased.label is not None else _what_is_said(subject, biased)
    return subject.say(
        f"slices.runs.{said}_{'low' if biased.runs_low else 'high'}",
        kind=_class_of(subject, biased),
        slice=subject.slice_name(biased.column, biased.slice),
    )


@further_values.register
def _(evidence: UnevenErrors, subject: Subject, model: ModelResult) -> Placeholders:
    value, best = subject.say.values(evidence.metric, evidence.value, evidence.best_value)
    best_slice = subject.slice(evidence.column, evidence.best_slice)
    return {
        "variant": "" if evidence.metric == "recall" else "alarms_",
        "slice": subject.slice_name(evidence.column, evidence.slice),
        "best_slice": subject.quoted(subject.slice_value(best_slice)),
        "value": value,
        "best_value": best,
        "cause": subject.say(f"finding.uneven_errors.{'explained' if evidence.explained else 'unexplained'}"),
    }


@further_values.register
def _(evidence: SkillBetweenSlices, subject: Subject, model: ModelResult) -> Placeholders:
    name = evidence.metric
    values = subject.say.values(name, evidence.pooled, evidence.within, evidence.baseline)
    named = dict(zip(("pooled", "within", "baseline"), values, strict=True))
    return {"column": subject.column(evidence.column), "metric": subject.say.metric_inline(name), **named}


def _weakness(subject: Subject, model: ModelResult) -> str:
    if weak := subject.finding(WeakSlice, model):
        return subject.say("verdict.weak_slice", slice=subject.slice_name(weak.column, weak.slice))
    biased = subject.finding(BiasedSlice, model)
    return subject.say("slices.biased_verdict", fault=_bias_in_words(subject, biased)) if biased else ""


def _limits(subject: Subject, model: ModelResult) -> Iterator[str]:
    if not subject.decisions and (between := subject.finding(SkillBetweenSlices, model)):
        yield subject.say("verdict.between_slices", column=subject.column(between.column))


SHOW = Contribution(sections={"slices": slices}, weakness=_weakness, limits=_limits)
