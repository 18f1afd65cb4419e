"""An input that moved, drawn beside its usual nights."""

from itertools import pairwise

from reportgen.document.blocks import Figure
from reportgen.document.text.subject import Subject
from reportgen.document.text.wording import shorten
from reportgen.nightly.record import InputPicture, Trend
from reportgen.nightly.record.evidence import InputShift
from reportgen.nightly.show.causes import how_it_moved
from reportgen.plots.axis import Axis, linear
from reportgen.plots.bars import Bars, bar_chart
from reportgen.plots.style import CONTEXT, INK

_EMS_FOR_LABELS = 21


def drawn_inputs(subject: Subject, trend: Trend) -> list[tuple[InputShift, Figure]]:
    watches = {False: trend.watch, True: trend.early}
    return [
        (shift, _figure(subject, picture, shift))
        for _, shift in subject.evidence
        if isinstance(shift, InputShift) and (watch := watches[shift.early])
        for picture in watch.pictures
        if picture.column == shift.column
    ]


def _figure(subject: Subject, picture: InputPicture, shift: InputShift) -> Figure:
    say = subject.say
    bins = [
        (label, usual, now)
        for label, usual, now in zip(
            _labels(subject, picture), picture.usual_shares, picture.shares, strict=True
        )
        if usual or now
    ]
    labels, usual, now = zip(*bins, strict=True)
    ticks = [(at + 0.5, shorten(label, _EMS_FOR_LABELS / len(bins))) for at, label in enumerate(labels)]
    y = linear("", [0, 1.25 * max(*usual, *now)], say.numbers.percent_ticks, rounded=False)
    series = [
        Bars(shares, colour, name, [say.numbers.share(share) for share in shares])
        for shares, colour, name in (
            (usual, CONTEXT.colour, say("picture.usual")),
            (now, INK, say.date(shift.date, "day_of_year")),
        )
    ]
    return Figure(
        say("picture.title", column=subject.quoted(picture.column), date=say.date(shift.date, "day_of_year")),
        say.sentences(say("picture.note", unit=subject.unit), how_it_moved(subject, shift)),
        bar_chart(Axis("", 0, len(bins), ticks), y, series),
    )


def _labels(subject: Subject, picture: InputPicture) -> list[str]:
    say = subject.say
    if not picture.edges:
        return [*picture.categories, say("picture.rest"), say("picture.missing")]
    edges = [say.numbers.exact(edge).replace("-", "−") for edge in picture.edges]
    between = [say.span(low, high) for low, high in pairwise(edges)]
    return [
        say("picture.up_to", edge=edges[0]),
        *between,
        say("picture.over", edge=edges[-1]),
        say("picture.missing"),
    ]
