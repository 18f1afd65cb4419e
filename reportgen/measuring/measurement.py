"""One set of rows, tallied and described."""

from dataclasses import dataclass, replace
from functools import partial
from statistics import median
from typing import Self

from reportgen.config.judging import JudgingOptions
from reportgen.metrics.analyses.calibration import calibration
from reportgen.metrics.analyses.slices import MeasuredSlice, describe_slices, skill_within, slice_parts
from reportgen.metrics.measured import MeasuredGroup, gather
from reportgen.result.measures import Metric
from reportgen.result.report import ModelResult, Truth
from reportgen.tallies.clusters import clusters_by_class
from reportgen.tallies.parts import clipped_rows
from reportgen.tallies.rows import Rows
from reportgen.tallies.scales import Scales
from reportgen.tallies.tally import Tallies, tally_batch, tally_rows
from reportgen.tallies.views import with_pooled_slices


@dataclass(frozen=True)
class Measurement:
    rows: Rows
    scales: Scales
    tallies: Tallies
    whole: MeasuredGroup
    slices: list[MeasuredSlice]

    @classmethod
    def of(cls, rows: Rows, scales: Scales | None = None) -> Self:
        """`scales` spares the passes that fit them, for rows whose scores were seen before."""
        if scales is None:
            scales, tallies = tally_rows(rows)
        else:
            tallies = rows.fold(partial(tally_batch, rows.plan, scales))
        whole, *groups = gather(rows, scales, tallies)
        assert whole is not None
        return cls(rows, scales, tallies, whole, slice_parts(rows.plan, groups))

    @property
    def shown(self) -> Self:
        """Without the slices that are too small for any output."""
        return replace(self, slices=[part for part in self.slices if part.may_be_shown])

    def pooled(self) -> Self:
        """Such slices join their column's rarer values, which takes one more pass."""
        columns = self.rows.plan.slices
        small = [
            {p.value for p in self.slices if p.column == c.column and not p.may_be_shown} for c in columns
        ]
        if not any(value.role != "others" for values in small for value in values):
            return self
        return self.of(with_pooled_slices(self.rows, small), self.scales)

    def truth(self, options: JudgingOptions) -> Truth:
        plan, first = self.rows.plan, self.whole.models[0]
        truth = plan.task.truth(first, self.scales, options)
        if self.scales.clusters is None:
            return truth
        cells = self.tallies.class_cells
        counts = (
            dict(zip(plan.labels, clusters_by_class(cells, len(plan.labels)), strict=True)) if cells else {}
        )
        widening = median(level.widening for level in first.estimated(plan.task.truth_levels).values())
        classes = [share.model_copy(update={"clusters": counts[share.label]}) for share in truth.classes]
        return truth.model_copy(
            update={"classes": classes, "effective_rows": truth.effective_rows / widening**2}
        )

    def model(self, index: int, options: JudgingOptions, truth: Truth) -> ModelResult:
        measured, task = self.whole.models[index], self.rows.plan.task
        imbalance = task.imbalance(truth)
        metrics = measured.metrics(imbalance, options.appendix)
        skill = metrics[task.skill_score(measured.skill_metric, metrics)]
        skilled = skill.low is not None and skill.baseline is not None and skill.low > skill.baseline + 1e-9
        exact = all(column.grid.pure.all() for column in measured.columns)
        described = ModelResult(
            name=measured.model.name,
            threshold=measured.model.threshold,
            score_kind=measured.model.score_kind,
            skill_metric=measured.skill_metric,
            beats_baseline=skilled,
            headline=_led_by(options, task.headline(metrics, options.priority, imbalance), metrics),
            metrics=metrics,
            clipped_rows=round(measured.tally[clipped_rows] or 0),
            error_bounds={} if exact else task.error_bounds(measured),
            calibration=calibration(measured, measured.confidence) if measured.confidence else None,
            slices=describe_slices(self.slices, index, imbalance),
            skill_within=skill_within(self.slices, index),
            **task.details(measured, options, truth, skilled),
        )
        measured.fold()
        return described


def _led_by(options: JudgingOptions, usual: list[str], metrics: dict[str, Metric]) -> list[str]:
    """What the user asked about takes the first place, from the third of the usual four."""
    asked = options.decide_on or "cost"
    if asked not in metrics or asked in usual:
        return usual
    return [asked, *usual[:2], *usual[2:][-1:]]
