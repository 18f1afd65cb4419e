"""Whether the probabilities can be taken at face value."""

from dataclasses import replace

from reportgen.analyses.calibration.record import Calibration, Miscalibrated
from reportgen.document.blocks import Block, Figure, Prose, paired
from reportgen.document.findings import Placeholders, further_values
from reportgen.document.sections.charts import diagonal, model_line, share_axis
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
        blocks.append(Prose(reading, say("format.how_to_read")))
    return paired(blocks)


def _diagram(subject: Subject, model: ModelResult, found: Calibration) -> Figure:
    say, bins = subject.say, found.bins
    x, y = share_axis(subject, "predicted"), share_axis(subject, "observed")
    crowded = found.mean_observed < 0.2 and sum(b.predicted < 0.1 for b in bins) >= len(bins) / 3
    if crowded:
        lowest = max(min(b.predicted for b in bins), _SMALLEST_SHOWN)
        x, y = (logarithmic(axis.title, lowest, say.numbers.percent_ticks) for axis in (x, y))
    line = model_line(
        subject,
        model,
        [b.predicted for b in bins],
        [b.observed for b in bins],
        [(b.low, b.high) for b in bins],
    )
    svg = line_chart(x, y, [diagonal(subject, "calibrated", x.low), replace(line, label="")])
    predicted, observed = say.numbers.apart("percent", [found.mean_predicted, found.mean_observed])
    ece = say.show("ece", found.ece)
    note = say.sentences(
        say("calibration.note", predicted=predicted, observed=observed, ece=say.with_range(ece)),
        say("calibration.logarithmic") if crowded else "",
        subject.weighting if subject.sample else "",
    )
    unclear = any((c.code, c.status) == ("miscalibrated", "skipped") for c in subject.result.checks)
    title = say(
        f"calibration.{'off' if subject.finding(Miscalibrated, model) else 'unclear' if unclear else 'fine'}"
    )
    return Figure(subject.of_model(model, title), note, svg)


@further_values.register
def _(found: Miscalibrated, subject: Subject, model: ModelResult) -> Placeholders:
    predicted, observed = subject.say.numbers.apart("percent", [found.predicted, found.observed])
    variant = "production_" if subject.result.production else ""
    return {"variant": variant, "predicted": predicted, "observed": observed, "kind": subject.positive}


SHOW = Contribution(sections={"calibration": lambda subject: calibration(subject.at_rate)})
