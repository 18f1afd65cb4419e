"""NDCG by depth, where the first relevant result is, the lists won and lost, and the baselines."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from reportgen.document.blocks import Block, Cell, Figure, Table, cells, paired, with_range_columns
from reportgen.document.sections import comparison
from reportgen.document.sections.charts import model_line, pen_of
from reportgen.document.text.decision import lead_decision
from reportgen.document.text.subject import Subject
from reportgen.plots.axis import Axis, linear
from reportgen.plots.bars import Bars, bar_chart
from reportgen.plots.lines import Line, line_chart
from reportgen.plots.style import BASELINE, INK, MUTED, Pen, tint
from reportgen.records.decisions import Decision
from reportgen.tasks.ranking.record import Lists, Popular

_POPULAR = Pen(MUTED, (1, 1.6), 1.1)
_MOST_BANDS = 5


def lists_of(subject: Subject) -> Lists:
    assert subject.result.lists is not None
    return subject.result.lists


def section(subject: Subject) -> list[Block]:
    """What page 1 has no room for."""
    lead, popular = lead_decision(subject), lists_of(subject).popular
    is_displaced = comparison.overview(subject) or subject.result.trend
    figures = [by_depth(subject)] if lead or is_displaced else []
    if lead and is_displaced:
        figures.append(won_and_lost(subject, lead))
    return [*paired(figures), *([_against_popular(subject, popular)] if popular else [])]


def by_depth(subject: Subject) -> Figure:
    say, lists, model = subject.say, lists_of(subject), subject.focus
    own, x = lists.models[model.name], [math.log(depth) for depth in lists.depths]
    lines = [model_line(subject, each, x, lists.models[each.name].ndcg) for each in subject.leading]
    lines[0] = replace(lines[0], label=lines[0].label or say("column.model"))
    lines.append(Line(x, own.random_ndcg, BASELINE, say("lists.random_line")))
    if lists.popular and lists.popular.metric.clearly_above_baseline:
        lines.append(Line(x, lists.popular.ndcg, _POPULAR, say("lists.popular_line")))
    ticks = [(place, str(depth)) for place, depth in zip(x, lists.depths, strict=True)]
    across = Axis(say("lists.depth"), 0, max(x[-1], 1), _spaced(ticks, x[-1] / 9))
    up = linear("NDCG", [0, *(value for line in lines for value in line.y)], say.numbers.ticks)
    shown = say.show("ndcg", model.metrics["ndcg"])
    title = subject.of_model(model, say("lists.by_depth", value=shown.value, baseline=shown.baseline))
    note = say.sentences(say("lists.by_depth_note"), say(f"lists.random_{lists.random_among}"))
    return Figure(title, note, line_chart(across, up, lines))


def _spaced(ticks: Sequence[tuple[float, str]], least: float) -> list[tuple[float, str]]:
    kept = [ticks[0]]
    for tick in ticks[1:]:
        if tick[0] - kept[-1][0] >= least:
            kept.append(tick)
    return kept


def first_results(subject: Subject) -> Figure:
    say, lists, model = subject.say, lists_of(subject), subject.focus
    within = dict(zip(lists.depths, lists.models[model.name].hit_rate, strict=False))
    ends = list(within)
    if len(ends) > _MOST_BANDS:
        ends = list(dict.fromkeys([1, 3, 10, *[end for end in ends if end in (20, 100)][-1:], ends[-1]]))
    names = [
        str(end) if end == before + 1 else say.span(str(before + 1), str(end))
        for before, end in pairwise([0, *ends])
    ]
    shares = [max(after - before, 0) for before, after in pairwise([0, *(within[end] for end in ends), 1])]
    bars = Bars(shares, tint(pen_of(subject, model).colour, 0.8), texts=[f"{share:.0%}" for share in shares])
    title = subject.of_model(model, say("lists.first_title", share=bars.texts[0], unit=subject.unit))
    x = _places(say("lists.first_axis"), [*names, say("lists.none")])
    return Figure(title, say("lists.first_note"), bar_chart(x, _shares(subject, shares), [bars]))


def won_and_lost(subject: Subject, decision: Decision) -> Figure:
    say, matchup = subject.say, lists_of(subject).models[decision.model].matchup
    assert matchup is not None
    amounts = (matchup.losses, matchup.ties, matchup.wins)
    shares = [amount / sum(amounts) for amount in amounts]
    bars = Bars(shares, tint(INK, 0.55), texts=[say.numbers.count(amount) for amount in amounts])
    names = [subject.short(decision.reference, 7), say("lists.tie"), subject.short(decision.model, 7)]
    losses, _, wins = bars.texts
    title = say("lists.won", model=subject.name(decision.model), wins=wins, losses=losses, unit=subject.unit)
    svg = bar_chart(_places(say("lists.won_axis"), names), _shares(subject, shares), [bars])
    return Figure(title, say.sentences(say("lists.won_note"), subject.weighting), svg)


def _places(title: str, names: Sequence[str]) -> Axis:
    return Axis(title, 0, len(names), [(place + 0.5, name) for place, name in enumerate(names)])


def _shares(subject: Subject, shares: Sequence[float]) -> Axis:
    """With room above the bars for their numbers."""
    title = subject.say("lists.share_of", unit=subject.unit)
    axis = linear(title, [0, 1.15 * max(shares)], subject.say.numbers.percent_ticks, rounded=False)
    return replace(axis, ticks=[(at, text) for at, text in axis.ticks if at <= 1])


def _against_popular(subject: Subject, popular: Popular) -> Table:
    say, rows = subject.say, []
    for model in subject.leading:
        gap, pair = lists_of(subject).models[model.name].over_popular, [model.metrics["ndcg"], popular.metric]
        assert gap is not None
        rows.append(
            [
                Cell(subject.name(model.name)),
                *cells(*(shown.value for shown in say.show_all("ndcg", pair)), style="number"),
                Cell(*say.difference("ndcg", gap, pair), "number"),
                Cell(say(f"comparison.{gap.verdict}"), style=gap.verdict),
            ]
        )
    numbers = cells(say.metric("ndcg"), say("lists.popular"), say("column.difference"), style="number")
    head = [Cell(say("column.model")), *numbers, Cell(say("column.verdict"))]
    note = say.sentences(say(f"lists.popular_{popular.among}"), say("lists.popular_note"))
    return with_range_columns(Table(say("lists.against_popular"), head, rows, note), say("column.range"))
