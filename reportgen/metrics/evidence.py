"""One model's tally for one group of rows, in the forms that the metrics take."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from reportgen.metrics.catalog import BY_INPUT, METRICS
from reportgen.metrics.estimate import Estimate, Undefined
from reportgen.metrics.matrix import Matrix
from reportgen.metrics.probabilities import Losses
from reportgen.metrics.ranking import Ranking
from reportgen.metrics.regression import Errors
from reportgen.metrics.scores import ClassRankings
from reportgen.result.measures import Metric
from reportgen.tallies.influence import Table, tally_influence
from reportgen.tallies.rows import Floats, ModelPlan, Plan, Rows
from reportgen.tallies.scales import Scale, Scales
from reportgen.tallies.tally import GroupTally, ModelTally, PairTally, Tally


@dataclass(frozen=True)
class Evidence:
    plan: Plan
    model: ModelPlan
    tally: ModelTally
    scale: Scale | None
    columns: list[Ranking]
    is_slice: bool
    auc_variance: float = 0.0

    @cached_property
    def matrix(self) -> Matrix | None:
        return Matrix.of(self.tally.confusion, len(self.plan.labels)) if self.tally.confusion else None

    @property
    def ranking(self) -> Ranking | None:
        return self.columns[0] if self.columns and self.plan.task == "binary" else None

    @property
    def confidence(self) -> Ranking | None:
        """The probabilities whose calibration is judged."""
        return self.columns[-1] if self.model.score_kind == "probability" else None

    @cached_property
    def by_class(self) -> dict[int, Ranking]:
        """The columns whose mean AUC is the model's, if it has one."""
        ranked = {"binary": self.columns, "multiclass": self.columns[:-1], "regression": []}[self.plan.task]
        return {index: column for index, column in enumerate(ranked) if column.has_both_classes}

    @property
    def class_rankings(self) -> ClassRankings | None:
        return ClassRankings(list(self.by_class.values()), self.auc_variance) if self.columns else None

    @property
    def losses(self) -> Losses | None:
        return Losses(self.tally.losses, self.matrix.shares) if self.tally.losses and self.matrix else None

    @cached_property
    def errors(self) -> Errors | None:
        tally = self.tally
        if tally.losses is None or tally.errors is None:
            return None
        return Errors(tally.losses, self.columns[0], tally.errors, tally.oddities, self.is_slice)

    @property
    def rows(self) -> int:
        if self.matrix:
            return round(float(self.matrix.sums[0].sum()))
        assert self.tally.losses is not None
        return round(self.tally.losses.rows)

    @property
    def skill_metric(self) -> str:
        if self.plan.task == "regression":
            return "rmse"
        if not self.columns:
            return "balanced_accuracy"
        return "roc_auc" if self.plan.task == "binary" else "macro_roc_auc"

    @cached_property
    def estimates(self) -> dict[str, Estimate | Undefined]:
        return {
            declaration.name: declaration.estimate(given)
            for part, declarations in BY_INPUT[self.plan.task].items()
            if (given := getattr(self, part)) is not None
            for declaration in declarations
        }

    def estimate(self, name: str) -> Estimate | None:
        """None if it is absent, undefined or not finite."""
        found = self.estimates.get(name)
        return found if isinstance(found, Estimate) and np.isfinite(found.value) else None

    def metrics(self, imbalance: str | None) -> dict[str, Metric]:
        declared = METRICS[self.plan.task]
        return {name: declared[name].describe(found, imbalance) for name, found in self.estimates.items()}

    def influence_table(self) -> Table | None:
        if not self.by_class or self.tally.ranked is None:
            return None
        values = []
        for index, column in enumerate(self.columns):
            # In the order of the keys: by score, and the negatives first.
            occurs = np.column_stack([column.negative.rows > 0, column.positive.rows > 0])
            influences = np.column_stack(column.influences()) if index in self.by_class else 0.0 * occurs
            values.append(influences[occurs] / len(self.by_class))
        return self.tally.ranked.used()[0], np.concatenate(values)


@dataclass(frozen=True)
class GroupEvidence:
    models: list[Evidence]
    pairs: tuple[PairTally, ...]
    auc_covariance: Floats | None = None


def gather(rows: Rows, scales: Scales, tally: Tally) -> list[GroupEvidence | None]:
    """For all the rows, then for each slice. It passes over the rows again if AUCs have to be combined."""
    plan = rows.plan
    found = [
        _group(plan, scales, group, index > 0) if group else None for index, group in enumerate(tally.groups)
    ]
    scored = sum(model.score_kind is not None for model in plan.models)
    if scored < (1 if plan.task == "multiclass" else 2):
        return found
    tables = tuple(
        tuple(model.influence_table() for model in group.models) if group else () for group in found
    )
    products = rows.fold(partial(tally_influence, plan, scales, tables)).products
    return [
        None if group is None or covariance is None else _with_covariance(group, covariance)
        for group, covariance in zip(found, products, strict=True)
    ]


def _group(plan: Plan, scales: Scales, group: GroupTally, is_slice: bool) -> GroupEvidence:
    models = []
    for model, tally, scale in zip(
        plan.models, group.models, scales.sliced if is_slice else scales.whole, strict=True
    ):
        columns = Ranking.columns(tally.ranked, scale) if scale and tally.ranked else []
        models.append(Evidence(plan, model, tally, scale, columns, is_slice))
    return GroupEvidence(models, group.pairs)


def _with_covariance(group: GroupEvidence, covariance: Floats) -> GroupEvidence:
    models = [replace(model, auc_variance=float(covariance[i, i])) for i, model in enumerate(group.models)]
    return GroupEvidence(models, group.pairs, covariance)
