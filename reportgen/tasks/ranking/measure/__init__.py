"""The ranking task. Reading has made one row of each list, so all that follows counts lists."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.engine.curves import amount
from reportgen.engine.features import Analysis
from reportgen.engine.measured import Measured, MeasuredGroup
from reportgen.engine.metric import Imbalance
from reportgen.engine.task import Task
from reportgen.options.judging import JudgingOptions, Priority
from reportgen.options.ranking import USUAL_TOP
from reportgen.records.measures import Difference, Metric
from reportgen.records.truth import Truth
from reportgen.statistics.estimate import Estimate
from reportgen.statistics.means import Mean
from reportgen.statistics.significance import Test
from reportgen.tallies.parts import loss_moments, paired_losses
from reportgen.tallies.rows import Batch, Floats, Indexes, Mask, ModelPlan, Output, Plan
from reportgen.tallies.scales import Scales
from reportgen.tasks.ranking.measure import metrics as declared
from reportgen.tasks.ranking.measure import rules
from reportgen.tasks.ranking.measure.metrics import totals_of
from reportgen.tasks.ranking.measure.sums import METRICS, gaps, list_outcomes, list_sums, numbers_of
from reportgen.tasks.ranking.record import Among, Lists, Matchup, ModelLists, Popular

_ROUND_DEPTHS = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)


@dataclass(frozen=True)
class Ranked(Task):
    name = "ranking"
    reads = "lists"
    implied_by = ("rank_within", "top")
    parts = (loss_moments, paired_losses, list_sums, list_outcomes)
    metrics = (
        *(declared.ndcg, declared.hit_rate, declared.mrr, declared.precision_at_k, declared.recall_at_k),
        *(declared.map, declared.ndcg_skill, declared.unjudged),
    )
    skill_metrics = ("ndcg",)
    second_opinion = "ndcg_skill"
    example_gate = "hit_rate>=0.8"

    top: int = USUAL_TOP
    longest: int = 0
    """The most results in any list."""
    random_among: Among = "results"
    popular_among: Among | None = None
    """None without an item that is relevant in several lists."""
    has_items: bool = False
    has_unjudged: bool = False
    only_relevant: bool = False

    @property
    def depths(self) -> list[int]:
        """At which the curves are kept. They go on a little below the top."""
        return sorted({self.top, *(depth for depth in _ROUND_DEPTHS if depth <= max(2 * self.top, 10))})

    @property
    def ignores(self) -> tuple[str, ...]:
        return (*super().ignores, "grade_name", "currency")

    def score_columns(self, plan: Plan, model: ModelPlan) -> int:
        return 0

    def ranked_values(self, truth: Indexes | Floats, score: Floats) -> Floats:
        return np.zeros((0, len(score)))

    def ranked_outcomes(self, truth: Indexes | Floats, score: Floats) -> Mask:
        return np.zeros((0, len(score)), bool)

    def losses(self, model: ModelPlan, batch: Batch, output: Output, scales: Scales) -> dict[str, Floats]:
        numbers = numbers_of(model.name, batch)
        losses = {name: numbers[name] for name in (*METRICS, "random_ndcg")}
        losses["over_random"] = gaps(numbers["ndcg"], numbers["random_ndcg"])
        if self.has_unjudged:
            losses["unjudged"] = numbers["unjudged"]
        if self.popular_among:
            popular = numbers["popular_curve"][:, self.depths.index(self.top)]
            losses |= {"popular": popular, "over_popular": gaps(numbers["ndcg"], popular)}
        return losses

    def truth(self, measured: Measured, scales: Scales, options: JudgingOptions) -> Truth:
        return Truth(top=self.top, effective_rows=totals_of(measured).moments.effective_rows)

    def skill_score(self, skill_metric: str, metrics: Container[str] = ()) -> str:
        return "ndcg_skill"

    def headline(
        self, metrics: dict[str, Metric], priority: Priority, imbalance: Imbalance | None
    ) -> list[str]:
        return ["ndcg", "hit_rate", "mrr", "recall_at_k"]

    def details(self, measured: Measured) -> dict[str, Any]:
        return {}

    def joint_details(self, group: MeasuredGroup) -> dict[str, Any]:
        depths = [depth for depth in self.depths if depth <= max(self.top, self.longest)]
        lists = Lists(
            depths=depths,
            random_among=self.random_among,
            has_items=self.has_items,
            only_relevant=self.only_relevant,
            popular=self._popular(group.models[0], len(depths)),
            models={own.model.name: self._of_model(own, len(depths)) for own in group.models},
        )
        return {"lists": lists}

    def _popular(self, measured: Measured, depths: int) -> Popular | None:
        if self.popular_among is None:
            return None
        estimate = measured.estimated_one(lambda own: totals_of(own).share("popular", "random_ndcg"))
        curve = totals_of(measured).mean("popular_curve")[:depths].tolist()
        return Popular(metric=declared.ndcg.describe(estimate), ndcg=curve, among=self.popular_among)

    def _of_model(self, measured: Measured, depths: int) -> ModelLists:
        totals = totals_of(measured)
        hits = totals.moments.mean("hit_rate")
        return ModelLists(
            ndcg=totals.mean("curve")[:depths].tolist(),
            random_ndcg=totals.mean("random_curve")[:depths].tolist(),
            hit_rate=totals.mean("hits").tolist(),
            random_hit_rate=totals.mean("random_hits").tolist(),
            first_place=float(totals.mean("first_place")) / hits if hits > 1e-12 else None,
            empty=round(float(totals.sums["empty"])),
            repeating=round(float(totals.sums["repeating"])),
            tied=float(totals.mean("tied")),
            over_popular=_over_popular(measured) if self.popular_among else None,
            matchup=_matchup(measured),
        )

    def truth_levels(self, measured: Measured) -> dict[str | None, Estimate]:
        """A random order's NDCG stands for how easy the lists are."""
        return {None: totals_of(measured).share("random_ndcg")}

    def output_levels(self, measured: Measured) -> dict[str | None, Estimate]:
        return {}


def _over_popular(measured: Measured) -> Difference:
    lead = measured.estimated_one(lambda own: totals_of(own).lead("over_popular"))
    mean = Mean.of(totals_of(measured).moments, "over_popular")
    return Test(lead, mean.p_value() if mean.rows >= 2 else 1.0, "paired_t").judged("higher", 1)


def _matchup(measured: Measured) -> Matchup | None:
    totals = totals_of(measured)
    if totals.outcomes is None:
        return None
    lists = totals.outcomes["ndcg"] * measured.rows / totals.moments.weight
    losses, ties, wins = (amount(each, measured.plan.weighted) for each in lists)
    worst, best = (float(totals.mean(name)) for name in ("at_worst", "at_best"))
    return Matchup(wins=wins, ties=ties, losses=losses, at_worst=worst, at_best=best)


TASK = Ranked()
ANALYSIS = Analysis(rules=rules.RULES, challenges=(rules.unjudged_results,))
