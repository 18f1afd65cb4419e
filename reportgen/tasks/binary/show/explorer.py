"""What the threshold explorer's script needs. Only the HTML report has it."""

from dataclasses import dataclass
from itertools import accumulate, repeat
from typing import Any, ClassVar, NamedTuple

from reportgen.document.blocks import OwnBlock
from reportgen.document.text.counts import parts_of
from reportgen.document.text.subject import Subject, counts
from reportgen.plots.style import OUTCOMES
from reportgen.records.classification import ScoreHistogram
from reportgen.records.measures import Amount
from reportgen.result import ModelResult
from reportgen.tasks.binary.record import Sweep
from reportgen.tasks.binary.show.costs import costs_along, prices_sentence
from reportgen.tasks.binary.show.scores import (
    class_titles,
    scale_note,
    score_axis,
    shown_histogram,
)


@dataclass(frozen=True)
class Explorer(OwnBlock):
    kind: ClassVar[str] = "explorer"
    title: str
    slider_name: str
    box_name: str
    shortcuts: list[tuple[float, str]]
    """Thresholds, and their buttons' text."""
    note: str
    data: dict[str, Any]


class _Stop(NamedTuple):
    tp: Amount
    fp: Amount
    cost: float | None


def explorers(subject: Subject) -> list[Explorer]:
    return [
        _explorer(subject, model, shown) for model in subject.leading if (shown := shown_histogram(model))
    ]


def _explorer(subject: Subject, model: ModelResult, histogram: ScoreHistogram) -> Explorer:
    say, now, axis = subject.say, counts(model), score_axis(subject, model)
    stops = dict(sorted(_stops(subject, model, histogram).items()))
    has_costs = all(stop.cost is not None for stop in stops.values())
    named = {subject.today.setting_name(model): subject.today.model(model.name).threshold}
    if subject.is_moved(model):
        named[subject.setting_name(model)] = model.threshold
    data = {
        "thresholds": list(stops),
        "places": [round(axis.fraction(threshold), 4) for threshold in stops],
        "tp": [round(stop.tp, 9) for stop in stops.values()],
        "fp": [round(stop.fp, 9) for stop in stops.values()],
        "costs": [say.numbers.money(stop.cost or 0) for stop in stops.values() if has_costs],
        "start": axis.low / 2 + axis.high / 2 if model.threshold is None else model.threshold,
        "totals": [round(now.tp + now.fn, 9), round(now.fp + now.tn, 9)],
        "bars": histogram.model_dump() | {"edges": [round(axis.fraction(e), 4) for e in histogram.edges]},
        "ticks": [(round(axis.fraction(value), 4), text) for value, text in axis.ticks],
        "colours": OUTCOMES,
        "words": {key: say(f"axis.{key}") for key in ("caught", "right", "score")}
        | class_titles(subject)
        | {"undefined": say("format.undefined"), "nearest": say("explorer.nearest")},
    }
    return Explorer(
        title=subject.of_model(model, say("explorer.title")),
        slider_name=subject.of_model(model, say("explorer.slider")),
        box_name=subject.of_model(model, say("explorer.typed")),
        shortcuts=[
            (threshold, say("explorer.shortcut", name=name, threshold=say.numbers.exact(threshold)))
            for name, threshold in named.items()
            if threshold is not None
        ],
        note=say.sentences(
            prices_sentence(subject), say("explorer.note"), scale_note(subject, model), subject.weighting
        ),
        data=data,
    )


def _as_printed(subject: Subject, model: ModelResult, sweep: Sweep) -> Sweep:
    """Weighted counts rounded as on the other pages, so that they add up and give the cost."""
    now, costs = counts(model), subject.result.costs
    has_fixed_prices = costs is not None and not (costs.fp_column or costs.fn_column)
    return sweep.model_copy(
        update={
            "tp": parts_of(now.tp + now.fn, sweep.tp, max(sweep.tp)),
            "fp": parts_of(now.fp + now.tn, sweep.fp, max(sweep.fp)),
            "cost": [] if has_fixed_prices else sweep.cost,
        }
    )


def _stops(subject: Subject, model: ModelResult, histogram: ScoreHistogram) -> dict[float, _Stop]:
    """Every threshold at which the result has exact counts."""
    if model.sweep:
        sweep = _as_printed(subject, model, model.sweep)
        costs = costs_along(subject, model, sweep) or repeat(None)
        stops = dict(zip(sweep.threshold, map(_Stop, sweep.tp, sweep.fp, costs), strict=True))
    else:  # one class only
        tp, fp = (list(accumulate(side[::-1]))[::-1] for side in (histogram.positives, histogram.negatives))
        stops = {edge: _Stop(tp[at], fp[at], None) for at, edge in enumerate(histogram.edges)}
    for choice in model.thresholds:
        if choice.printed and choice.confusion and not choice.tie:
            stops[float(choice.printed)] = _Stop(choice.confusion.tp, choice.confusion.fp, choice.cost)
    for shown in (subject.today.model(model.name), model):
        if shown.threshold is not None and not shown.tie:
            stops[shown.threshold] = _Stop(counts(shown).tp, counts(shown).fp, shown.cost)
    return stops
