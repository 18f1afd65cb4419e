"""Graded answers: the ranking, wins and losses, and how the marks are spread."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.document.blocks import Block, Cell, Figure, Table, cells, paired, with_range_columns
from reportgen.document.sections.charts import dot, metric_axis, pen_of, ruler, strip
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
        best = [subject.model(each.name) for each in ranks(subject)[:_MOST_DISTRIBUTIONS]]
        blocks += paired([distribution(subject, [model]) for model in best])
    elif subject.several and (subject.result.slice_columns or subject.finding(Degraded, subject.focus)):
        blocks += paired([distribution(subject, models)])
    return [*blocks, _spread(subject)]


def mark(subject: Subject, value: float) -> str:
    """A 4 stays a 4, and is not written 4.00."""
    numbers = subject.say.numbers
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
    y = _height_axis(subject, max(height for each in bars for height in each.heights))
    lead, banded = models[-1], any(low < high for low, high in grades.bands)
    own = grades.distributions[lead.name]
    title = say("marks.distribution", median=mark(subject, own.median), n=own.amounts[-1])
    note = say.sentences(say("marks.distribution_note"), say("marks.bands_note") * banded, subject.weighting)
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
    axis, rows = metric_axis(subject, _MEAN, (each.mean for each in shown)), []
    for each in shown:
        told = say.with_range(say.show(_MEAN, each.mean))
        chart = strip(subject, axis, [dot(each.mean)], None, told)
        rows.append([Cell(subject.name(each.name)), _place(subject, each), chart])
    head = [Cell(say("column.model")), Cell(say("marks.place"), style="number"), ruler(subject, axis)]
    omitted = say("marks.best_only", shown=len(shown), n=len(ranked)) if shown != ranked else ""
    note = say.sentences(
        say("marks.place_note"), say("marks.dots_note", metric=say.metric_inline(_MEAN)), omitted
    )
    return Table(_ranking_title(subject, ranked), head, rows, note, "picture narrow")


def _ranking_title(subject: Subject, ranked: list[Rank]) -> str:
    if contenders(ranked):
        return subject.say("marks.shared_lead")
    return subject.say("marks.sole_lead", model=subject.name(ranked[0].name))


def _place(subject: Subject, own: Rank) -> Cell:
    first, last = 1 + len(own.behind), len(subject.result.models) - len(own.ahead_of)
    return Cell(str(first) if first == last else subject.say.span(str(first), str(last)), style="number")


def _full_ranking(subject: Subject) -> Table:
    say, ranked = subject.say, ranks(subject)
    rows = [
        [
            Cell(subject.name(each.name)),
            _place(subject, each),
            Cell(shown.value, shown.range, "number"),
            Cell(say.listed((subject.name(name) for name in each.ahead_of), 3) if each.ahead_of else "–"),
        ]
        for each in ranked
        for shown in [say.show(_MEAN, each.mean)]
    ]
    numbers = cells(say("marks.place"), say.metric(_MEAN), style="number")
    head = [Cell(say("column.model")), *numbers, Cell(say("marks.ahead_of"))]
    table = Table(_ranking_title(subject, ranked), head, rows, say("marks.place_note"))
    return with_range_columns(table, say("column.range"))


def _matchups(subject: Subject) -> Table:
    """Of many pairs, those among the best models."""
    say, every = subject.say, grades_of(subject).matchups
    places = {each.name: place for place, each in enumerate(ranks(subject))}
    best = sorted(every, key=lambda m: sorted((places[m.model], places[m.rival]), reverse=True))
    rows = [_matchup_row(subject, each) for each in every if each in best[:_MOST_MATCHUPS]]
    titles = (say(key) for key in ("marks.wins", "marks.ties", "marks.losses", "column.difference"))
    head = [Cell(say("marks.pair")), *cells(*titles, style="number"), Cell(say("column.verdict"))]
    omitted = say("marks.best_pairs", shown=len(rows), n=len(every)) if len(rows) < len(every) else ""
    note = say.sentences(say("marks.matchups_note"), omitted, subject.weighting)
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
    say, fields = subject.say, ("lowest", "median", "highest", "worst_tenth")
    rows = [
        [
            Cell(subject.name(name)),
            *cells(*(mark(subject, getattr(own, f)) for f in fields), style="number"),
        ]
        for name, own in grades_of(subject).distributions.items()
    ]
    head = [Cell(say("column.model")), *cells(*(say(f"marks.{field}") for field in fields), style="number")]
    return Table(say("marks.spread"), head, rows, say("marks.spread_note"))
