"""The scores and features of some rows, summed into a profile."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.nightly.measure.summaries import ColumnSums
from reportgen.nightly.record.profile import Profile, ScorePart
from reportgen.records.source import SkipReason
from reportgen.tallies.rows import Batch, Categories, Feature, Floats, Output, Plan
from reportgen.tallies.sums import Sum

Scores = Mapping[str, Mapping[ScorePart, Feature]]
"""By model."""


@dataclass(frozen=True)
class ProfileSums(Sum):
    rows: float
    weight: float
    squared_weight: float
    scores: dict[str, dict[ScorePart, ColumnSums]]
    features: dict[str, ColumnSums]

    @classmethod
    def of(
        cls,
        lines: int,
        scores: Scores,
        features: Mapping[str, Feature],
        count: Floats | None,
        weight: Floats | None,
    ) -> "ProfileSums":
        rows = float(lines if count is None else count.sum())
        weights = count if weight is None else weight if count is None else count * weight
        return cls(
            rows,
            rows if weights is None else float(weights.sum()),
            rows if weight is None or weights is None else float(weights @ weight),
            {
                model: {part: ColumnSums.of(column, rows, weights, count) for part, column in parts.items()}
                for model, parts in scores.items()
            },
            {name: ColumnSums.of(column, rows, weights, count) for name, column in features.items()},
        )

    def profile(self, date: datetime.date, skipped: Mapping[str, SkipReason]) -> Profile:
        return Profile(
            date=date,
            rows=round(self.rows),
            effective_rows=self.weight / self.squared_weight * self.weight
            if self.squared_weight
            else self.rows,
            scores={
                model: {part: sums.summary() for part, sums in parts.items()}
                for model, parts in self.scores.items()
            },
            features={name: sums.summary() for name, sums in self.features.items()},
            skipped=dict(skipped),
        )


def tally_profile(plan: Plan, batch: Batch) -> ProfileSums:
    outputs = zip(plan.models, batch.outputs, strict=False)  # rows without a prediction have none
    scores = {model.name: _parts(output, plan) for model, output in outputs}
    return ProfileSums.of(len(batch.truth), scores, batch.features, batch.count, batch.weight)


def _parts(output: Output, plan: Plan) -> dict[ScorePart, Feature]:
    parts: dict[ScorePart, Feature] = {}
    if output.score is not None and output.score.ndim == 2:
        parts |= parts_of_probabilities(output.score, plan.labels)
    elif output.score is not None:
        parts["score" if plan.task.has_classes else "prediction"] = output.score
    if output.label is not None and output.label.ndim == 1:
        parts["prediction"] = Categories(output.label, plan.labels)
    return parts


def parts_of_probabilities(matrix: Floats, labels: Sequence[str]) -> dict[ScorePart, Feature]:
    return {
        "prediction": Categories(matrix.argmax(axis=1), tuple(labels)),
        "confidence": np.max(matrix, axis=1),
    }
