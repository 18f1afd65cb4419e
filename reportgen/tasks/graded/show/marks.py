"""Graded answers: the ranking, wins and losses, and how the marks are spread."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.document.blocks import Block, Cell, Figure, Table, cells, paired, with_range_columns
from reportgen.document.sections.charts import dot, metric_axis, pen_of, ruler, strip
from reportgen.document.sections.tables import (
    Column,
    number_column,
    omitted,
    table_of,
)
from reportgen.document.text.subject import Subject
from reportgen.nightly.record.evidence import Degraded
from reportgen.plots.axis import Axis, linear
from reportgen.plots.bars import Bars, bar_chart
from reportgen.plots.style import INK, tint
from reportgen.result import ModelResult
from reportgen.tasks.graded.record import Matchup
from reportgen.tasks.graded.show.ranks import Rank, contenders, grades_of, is_real, matchup_of, ranks

_MEAN = "mean_grade"
_MOST_ON_PAGE_1, _MOST_MATCHUPS, _MOST_DISTRIBUTIONS = 7, 15, 6


def marks(subject: Subject) -> list[Block]:
    """What page 1 has no room for. Marks of 0 and 1 have no distribution beyond their mean."""
    models, numbers = subject.result.models, grades_of(subject).kind == "number"
    blocks: list[Block] = [_full_ranking(subject)] if len(models) > 2 else []
    if subject.several:
        blocks.append(_matchups(subject))
    if not numbers:
        return blocks
    if len(models) > 2:
        best = [subject.model(rank.name) for rank in ranks(subject)[:_MOST_DISTRIBUTIONS]]
        blocks += paired([distribution(subject, [model]) for model in best])
    elif subject.several and (subject.result.slice_columns or subject.finding(Degraded, subject.focus)):
        blocks += paired([distribution(subject, models)])
    return [*blocks, _spread(subject)]


def mark(subject: Subject, value: float) -> str:
    """A 4 stays a 4, and is not written 4.00."""
    numbers = subject.say.numbers
    if grades_of(subject).currency:
        return numbers.money(value, 2 if 1 <= abs(value) < 1_000 else None)
    short = next((digits for digits in range(3) if round(value, digits) == value and abs(value) < 1e6), None)
    return numbers.quantity(value) if short is None else numbers.fixed(value, short)


def distribution(subject: Subject, models: Sequence[ModelResult]) -> Figure:
    say, grades = subject.say, grades_of(subject)
    bars = []
    for turn, model in enumerate(models):
        amounts = grades.distributions[model.name].amounts
        shares = [amount / sum(amounts) for amount in amounts]
        colour = tint(pen_of(subject, model).colour, 0.4 if len(models) > 1 and not turn else 0.8)
        name = subject.short(model.name, 10) if len(models) > 1 else ""
        bars.append(Bars(shares, colour, name, [say.numbers.count(amount) for amount in amounts]))
    y = _height_axis(subject, max(height for series in bars for height in series.heights))
    lead, banded = models[-1], any(low < high for low, high in grades.bands)
    spread = grades.distributions[lead.name]
    title = say("marks.distribution", median=mark(subject, spread.median), n=spread.amounts[-1])
    bands = say("marks.bands_note") if banded else ""
    note = say.sentences(say("marks.distribution_note"), bands, subject.weighting)
    return Figure(subject.of_model(lead, title), note, bar_chart(_mark_axis(subject, banded), y, bars))


def _height_axis(subject: Subject, tallest: float) -> Axis:
    """With room above the bars for their counts and names."""
    axis = linear(
        subject.say("marks.share_of"), [0, 1.25 * tallest], subject.say.numbers.percent_ticks, rounded=False
    )
    return replace(axis, ticks=[(at, text) for at, text in axis.ticks if at <= min(1.1 * tallest, 1)])


def _mark_axis(subject: Subject, banded: bool) -> Axis:
    grades = grades_of(subject)
    bands = grades.bands
    if grades.kind != "number":
        return _places(subject.say("marks.of_0"), subject.say("marks.of_1"))
    if not banded:
        return replace(_places(*(mark(subject, low) for low, _ in bands)), title=subject.say("marks.axis"))
    inner = [low for low, _ in bands[1:]]
    ticks = list(enumerate(subject.say.numbers.ticks(inner), 1)) if inner else []
    ends = [(0, mark(subject, bands[0][0])), (len(bands), mark(subject, bands[-1][1]))]
    return Axis(subject.say("marks.axis"), 0, len(bands), [ends[0], *ticks, ends[1]])


def _places(*names: str) -> Axis:
    return Axis("", 0, len(names), [(place + 0.5, name) for place, name in enumerate(names)])


def wins_and_losses(subject: Subject) -> Figure:
    """Of two models."""
    say, pair = subject.say, matchup_of(subject, subject.decisions[0].model)
    amounts = (pair.losses, pair.ties, pair.wins)
    shares = [amount / sum(amounts) for amount in amounts]
    rival, model = subject.short(pair.rival, 7), subject.short(pair.model, 7)
    x = _places(rival, say("marks.tie"), model)
    bars = Bars(shares, tint(INK, 0.55), texts=[say.numbers.count(amount) for amount in amounts])
    title = say("marks.differ", share=say.numbers.share(1 - shares[1]), unit=subject.unit)
    svg = bar_chart(replace(x, title=say("marks.who_wins")), _height_axis(subject, max(shares)), [bars])
    return Figure(title, say.sentences(say("marks.wins_note"), subject.weighting), svg)


def ranking(subject: Subject) -> Table:
    """For page 1."""
    say, ranked = subject.say, ranks(subject)
    shown = ranked[:_MOST_ON_PAGE_1]
    axis = metric_axis(subject, _MEAN, (rank.mean for rank in shown))
    strips = [
        strip(subject, axis, [dot(r.mean)], None, say.with_range(say.show(_MEAN, r.mean))) for r in shown
    ]
    columns = [*_standings(subject, shown), [ruler(subject, axis), *strips]]
    rest = omitted(subject, "marks.best_only", len(shown), len(ranked))
    note = say.sentences(
        say("marks.place_note"), say("marks.dots_note", metric=say.metric_inline(_MEAN)), rest
    )
    return table_of(_ranking_title(subject, ranked), columns, note, "picture narrow")


def _ranking_title(subject: Subject, ranked: list[Rank]) -> str:
    if contenders(ranked):
        return subject.say("marks.shared_lead")
    return subject.say("marks.sole_lead", model=subject.name(ranked[0].name))


def _standings(subject: Subject, ranked: list[Rank]) -> list[Column]:
    """The models, and the places that each could have."""
    say, count = subject.say, len(subject.result.models)
    ends = [(str(1 + len(rank.behind)), str(count - len(rank.ahead_of))) for rank in ranked]
    places = (first if first == last else say.span(first, last) for first, last in ends)
    names = (subject.name(rank.name) for rank in ranked)
    return [cells(say("column.model"), *names), number_column(say("marks.place"), places)]


def _full_ranking(subject: Subject) -> Table:
    say, ranked = subject.say, ranks(subject)
    means = [say.show(_MEAN, rank.mean) for rank in ranked]
    beaten = (say.listed(map(subject.name, rank.ahead_of), 3) if rank.ahead_of else "–" for rank in ranked)
    columns = [
        *_standings(subject, ranked),
        [Cell(say.metric(_MEAN), style="number"), *(Cell(m.value, m.range, "number") for m in means)],
        cells(say("marks.ahead_of"), *beaten),
    ]
    table = table_of(_ranking_title(subject, ranked), columns, say("marks.place_note"))
    return with_range_columns(table, say("column.range"))


def _matchups(subject: Subject) -> Table:
    """Of many pairs, those among the best models."""
    say, every = subject.say, grades_of(subject).matchups
    places = {rank.name: place for place, rank in enumerate(ranks(subject))}
    best = sorted(every, key=lambda m: sorted((places[m.model], places[m.rival]), reverse=True))
    rows = [_matchup_row(subject, pair) for pair in every if pair in best[:_MOST_MATCHUPS]]
    titles = (say(key) for key in ("marks.wins", "marks.ties", "marks.losses", "column.difference"))
    head = [Cell(say("marks.pair")), *cells(*titles, style="number"), Cell(say("column.verdict"))]
    rest = omitted(subject, "marks.best_pairs", len(rows), len(every))
    note = say.sentences(say("marks.matchups_note"), rest, subject.weighting)
    return with_range_columns(Table(say("marks.matchups"), head, rows, note), say("column.range"))


def _matchup_row(subject: Subject, pair: Matchup) -> list[Cell]:
    say = subject.say
    means = [subject.model(name).metrics[_MEAN] for name in (pair.model, pair.rival)]
    verdict = Cell(say(f"comparison.{pair.verdict}"), style=pair.verdict)
    if pair.verdict != "no_clear_difference" and not is_real(subject, pair):
        verdict = Cell(say("decision.outcome.equivalent"))
    names = {"model": subject.name(pair.model), "reference": subject.name(pair.rival)}
    return [
        Cell(say("comparison.against", **names)),
        *cells(*map(say.numbers.count, (pair.wins, pair.ties, pair.losses)), style="number"),
        Cell(*say.difference(_MEAN, pair, means), "number"),
        verdict,
    ]


def _spread(subject: Subject) -> Table:
    say, spreads = subject.say, grades_of(subject).distributions
    columns = [cells(say("column.model"), *map(subject.name, spreads))]
    for field in ("lowest", "median", "highest", "worst_tenth"):
        values = (mark(subject, getattr(spread, field)) for spread in spreads.values())
        columns.append(number_column(say(f"marks.{field}"), values))
    return table_of(say("marks.spread"), columns, say("marks.spread_note"))
