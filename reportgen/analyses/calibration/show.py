"""Whether the probabilities can be taken at face value."""

from dataclasses import replace

from reportgen.analyses.calibration.record import Calibration, Miscalibrated
from reportgen.document.blocks import Block, Figure, paired
from reportgen.document.findings import Placeholders, further_values
from reportgen.document.sections.charts import diagonal, model_line, share_axis
from reportgen.document.sections.tables import (
    how_to_read,
)
from reportgen.document.text.subject import Subject
from reportgen.document.view import Contribution
from reportgen.plots.axis import logarithmic
from reportgen.plots.lines import line_chart
from reportgen.records.evidence.data import OneClassOnly
from reportgen.result import ModelResult

_SMALLEST_SHOWN = 1e-4


def calibration(subject: Subject) -> list[Block]:
    say = subject.say
    if subject.finding(OneClassOnly):
        return []
    blocks: list[Block] = [_diagram(subject, m, m.calibration) for m in subject.leading if m.calibration]
    if len(blocks) % 2:
        reading = [subject.by_task("calibration_reading"), say("calibration.reading_use")]
        blocks.append(how_to_read(subject, *reading))
    return paired(blocks)


def _diagram(subject: Subject, model: ModelResult, reliability: Calibration) -> Figure:
    say, bins = subject.say, reliability.bins
    x, y = share_axis(subject, "predicted"), share_axis(subject, "observed")
    crowded = reliability.mean_observed < 0.2 and sum(b.predicted < 0.1 for b in bins) >= len(bins) / 3
    if crowded:
        lowest = max(min(b.predicted for b in bins), _SMALLEST_SHOWN)
        x, y = (logarithmic(axis.title, lowest, say.numbers.percent_ticks) for axis in (x, y))
    ranges = [(b.low, b.high) for b in bins]
    line = model_line(subject, model, [b.predicted for b in bins], [b.observed for b in bins], ranges)
    svg = line_chart(x, y, [diagonal(subject, "calibrated", x.low), replace(line, label="")])
    predicted, observed = say.numbers.apart(
        "percent", [reliability.mean_predicted, reliability.mean_observed]
    )
    ece = say.show("ece", reliability.ece)
    note = say.sentences(
        say("calibration.note", predicted=predicted, observed=observed, ece=say.with_range(ece)),
        say("calibration.logarithmic") if crowded else "",
        subject.weighting if subject.result.prevalence else "",
    )
    return Figure(subject.of_model(model, _title(subject, model)), note, svg)


def _title(subject: Subject, model: ModelResult) -> str:
    if subject.finding(Miscalibrated, model):
        return subject.say("calibration.off")
    unclear = any((c.code, c.status) == ("miscalibrated", "skipped") for c in subject.result.checks)
    return subject.say("calibration.unclear" if unclear else "calibration.fine")


@further_values.register
def _(evidence: Miscalibrated, subject: Subject, model: ModelResult) -> Placeholders:
    predicted, observed = subject.say.numbers.apart("percent", [evidence.predicted, evidence.observed])
    variant = "production_" if subject.result.prevalence else ""
    return {"variant": variant, "predicted": predicted, "observed": observed, "kind": subject.positive}


SHOW = Contribution(sections={"calibration": calibration})
