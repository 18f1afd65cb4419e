"""Models against the reference, on the same rows."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.document.blocks import Block, Cell, Table, cells, with_range_columns
from reportgen.document.sections.charts import ruler, strip
from reportgen.document.sections.tables import (
    omitted,
)
from reportgen.document.text.decision import outcome_sentence
from reportgen.document.text.subject import MOST_MODELS, Subject
from reportgen.plots.axis import Axis, linear
from reportgen.plots.strips import Dot
from reportgen.plots.style import ADVICE, ALARM, MUTED
from reportgen.records.decisions import Comparison, Decision
from reportgen.records.measures import Difference, GapVerdict, Metric

_MOST_IN_OVERVIEW = 7
_SMALL_P = 0.05
_COLOURS = {"better": ADVICE, "worse": ALARM, "no_clear_difference": MUTED}
_AS_VERDICT: dict[str, GapVerdict] = {"better": "better", "trade_off": "better", "worse": "worse"}


def comparison(subject: Subject) -> list[Block]:
    """Of many challengers, the best few in full and the rest by their decision alone."""
    say, decisions = subject.say, subject.decisions
    overall = [gap for gap in subject.result.comparisons if gap.slice_column is None]
    tables = [
        _differences(subject, decision, [gap for gap in overall if gap.model == decision.model])
        for decision in decisions[: MOST_MODELS - 1]
    ]
    if tables:
        unconfirmed = say("comparison.unconfirmed")
        has_unconfirmed = any(row[-1].text == unconfirmed for table in tables for row in table.rows)
        aside = say("comparison.unconfirmed_note") if has_unconfirmed else ""
        tables[-1] = replace(tables[-1], note=say.sentences(say("comparison.note"), aside, subject.weighting))
    return [_models_chart(subject, len(decisions)), *tables] if len(decisions) >= MOST_MODELS else [*tables]


def p_value_text(subject: Subject, p: float | None) -> str:
    fixed = subject.say.numbers.fixed
    if p is None:
        return "–"
    return f"< {fixed(0.001, 3)}" if p < 0.001 else fixed(p, 3 if p < 0.1 else 2)


def _differences(subject: Subject, decision: Decision, gaps: list[Comparison]) -> Table:
    """The decision, then every other compared metric."""
    say, pair = subject.say, (subject.model(decision.model), subject.model(decision.reference))

    def row(title: Cell, name: str, metrics: list[Metric], gap: Difference, *more: Cell) -> list[Cell]:
        ours, theirs = say.show_all(name, metrics)
        return [
            title,
            *cells(theirs.value, ours.value, style="number"),
            Cell(*say.difference(name, gap, metrics), "number"),
            *more,
        ]

    retuned = bool(decision.ours.printed or decision.theirs.printed)
    same = None if retuned else next((gap for gap in gaps if gap.metric == decision.criterion), None)
    if same and _looks_clear(same) and decision.outcome in ("undecided", "equivalent"):
        same = None  # the decision also weighs the number of models and the least difference that matters
    title = Cell(
        say.metric(decision.criterion),
        say("comparison.decides_retuned" if retuned else "comparison.decides"),
        "strong",
    )
    rows = [
        row(
            title,
            decision.criterion,
            [decision.ours.judged, decision.theirs.judged],
            _as_gap(decision),
            Cell(p_value_text(subject, same.p_value if same else None), style="number"),
            Cell(say(f"method.{same.method}") if same else "", style="range"),
            _outcome(subject, decision),
        )
    ]
    rows += [
        row(
            Cell(say.metric(gap.metric)),
            gap.metric,
            [model.metrics[gap.metric] for model in pair],
            gap,
            Cell(p_value_text(subject, gap.p_value), style="number"),
            Cell(say(f"method.{gap.method}"), style="range"),
            _verdict(subject, decision, gap),
        )
        for gap in gaps
        if gap.metric != decision.criterion
    ]
    head = [
        Cell(say("column.metric")),
        *cells(*(subject.name(model.name) for model in reversed(pair)), style="number name"),
        *cells(say("column.difference"), say("column.p_value"), style="number"),
        Cell(say("column.test"), style="range"),
        Cell(say("column.verdict")),
    ]
    table = Table(outcome_sentence(subject, decision).rstrip(".。"), head, rows)
    return with_range_columns(table, say("column.range"))


def _outcome(subject: Subject, decision: Decision) -> Cell:
    return Cell(subject.say(f"decision.outcome.{decision.outcome}"), style=_as_gap(decision).verdict)


def _verdict(subject: Subject, decision: Decision, gap: Comparison) -> Cell:
    """What withholds the decision puts the other metrics in doubt too."""
    if subject.result.withheld(decision):
        return _outcome(subject, decision)
    return Cell(_in_words(subject, gap), style=gap.verdict)


def _looks_clear(gap: Difference) -> bool:
    """By its own p-value or range, before the number of tests is allowed for."""
    is_one_sided = gap.low is not None and gap.high is not None and not gap.low <= 0 <= gap.high
    return is_one_sided or (gap.p_value is not None and gap.p_value < _SMALL_P)


def _in_words(subject: Subject, gap: Difference) -> str:
    is_unconfirmed = gap.verdict == "no_clear_difference" and _looks_clear(gap)
    return subject.say("comparison.unconfirmed" if is_unconfirmed else f"comparison.{gap.verdict}")


def _as_gap(decision: Decision) -> Difference:
    verdict = _AS_VERDICT.get(decision.outcome, "no_clear_difference")
    return Difference(difference=decision.difference, low=decision.low, high=decision.high, verdict=verdict)


def overview(subject: Subject) -> Table | None:
    """For page 1: each model's deciding difference or, with two models, their difference by slice.

    None where the task's own picture shows the criterion better.
    """
    if len(subject.decisions) != 1:
        return _models_chart(subject, _MOST_IN_OVERVIEW) if subject.decisions else None
    say, lead = subject.say, subject.decisions[0]
    gaps = [gap for gap in subject.result.comparisons if gap.decisive]
    sliced = [gap for gap in gaps if gap.slice_column is not None]
    findings = [evidence for evidence in subject.objections(subject.model(lead.model)) if evidence.of_slice()]
    if lead.criterion != gaps[0].metric or (findings and dict(findings[0])["metric"] != lead.criterion):
        return None
    if not sliced:
        return _metrics_overview(subject, lead) if len(subject.result.comparisons) > 1 else None
    title = say(
        "comparison.slices_worse" if findings else "comparison.no_slice_worse",
        model=subject.name(lead.model),
        n=len(findings),
        of=len(sliced),
    )
    named = [
        (say("slices.all"), _as_gap(lead)),
        *((_slice_label(subject, gap), gap) for gap in _worst(subject, sliced)),
    ]
    aside = omitted(subject, "comparison.worst_only", len(named) - 1, len(sliced))
    return _chart(subject, title, say("column.slice"), named, aside)


def _models_chart(subject: Subject, most: int) -> Table:
    say, lead = subject.say, subject.decisions[0]
    alike = [decision for decision in subject.decisions if decision.criterion == lead.criterion]
    better = sum(decision.outcome in ("better", "trade_off") for decision in alike)
    title = say("comparison.models_better", n=better, of=len(alike), reference=subject.name(lead.reference))
    named = [(subject.name(decision.model), _as_gap(decision)) for decision in alike[:most]]
    return _chart(subject, title, say("column.model"), named)


def _chart(
    subject: Subject, title: str, heading: str, named: Sequence[tuple[str, Difference]], aside: str = ""
) -> Table:
    say, lead = subject.say, subject.decisions[0]
    ends = [end for _, gap in named for end in (gap.difference, gap.low, gap.high) if end is not None]
    axis = linear("", [0, *ends], say.tick_writer(lead.criterion), rounded=False)
    rows = [_strip_row(subject, name, gap, axis) for name, gap in named]
    head = [Cell(heading), Cell(say("column.change"), style="number"), ruler(subject, axis)]
    note = say(
        "comparison.overview_note",
        metric=say.metric_inline(lead.criterion),
        reference=subject.name(lead.reference),
    )
    return Table(title, head, rows, say.sentences(note, aside), "picture")


def _metrics_overview(subject: Subject, lead: Decision) -> Table:
    """Without slices: the verdict on each compared metric."""
    say, pair, rows = subject.say, (subject.model(lead.model), subject.model(lead.reference)), []
    for gap in (gap for gap in subject.result.comparisons if gap.slice_column is None):
        verdict = _outcome(subject, lead) if gap.decisive else _verdict(subject, lead, gap)
        change = say.difference(gap.metric, gap, [model.metrics[gap.metric] for model in pair])[0]
        rows.append([Cell(say.metric(gap.metric)), Cell(change, style="number"), verdict])
    title = say("comparison.against", model=subject.name(lead.model), reference=subject.name(lead.reference))
    head = [
        Cell(say("column.metric")),
        Cell(say("column.change"), style="number"),
        Cell(say("column.verdict")),
    ]
    return Table(title, head, rows[:_MOST_IN_OVERVIEW], say("comparison.same_rows"), "picture")


def _worst(subject: Subject, sliced: list[Comparison]) -> list[Comparison]:
    """In their own order. Chosen by the favourable end of the range, or small slices' noise would win."""
    lower = subject.result.models[0].metrics[sliced[0].metric].better == "lower"

    def at_best(gap: Comparison) -> float:
        """Without a range, nothing shows a change."""
        if gap.low is None or gap.high is None:
            return 0.0
        return -gap.low if lower else gap.high

    ranked = sorted(sliced, key=lambda gap: (gap.verdict != "worse", at_best(gap)))
    return [gap for gap in sliced if gap in ranked[: _MOST_IN_OVERVIEW - 1]]


def _slice_label(subject: Subject, gap: Comparison) -> str:
    assert gap.slice_column is not None and gap.slice_value is not None
    column, columns = gap.slice_column, subject.result.slice_columns
    value = subject.name(subject.slice_value(subject.slice(column, gap.slice_value)))
    return value if len(columns) == 1 and not value[:1].isdigit() else f"{subject.column(column)} {value}"


def _strip_row(subject: Subject, name: str, gap: Difference, axis: Axis) -> list[Cell]:
    say, lead = subject.say, subject.decisions[0]
    decision = next((d for d in subject.decisions if _as_gap(d) == gap), None)
    difference, span = say.difference(
        lead.criterion, gap, [decision.ours.judged, decision.theirs.judged] if decision else ()
    )
    mark = None
    if gap.difference is not None:
        mark = Dot(gap.difference, gap.low, gap.high, _COLOURS[gap.verdict])
    told = say("format.aside", text=_in_words(subject, gap), aside=span)
    return [
        Cell(name),
        Cell(difference, style=f"number {gap.verdict}"),
        strip(subject, axis, [mark], 0, told),
    ]
