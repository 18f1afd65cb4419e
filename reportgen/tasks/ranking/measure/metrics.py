"""Means over lists, each beside what a random order gets."""

import math
from dataclasses import dataclass, replace
from functools import partial

from reportgen.engine.measured import Measured
from reportgen.engine.metric import Paired, metric
from reportgen.statistics.estimate import Estimate, Undefined
from reportgen.statistics.intervals import share_limits
from reportgen.statistics.means import Mean
from reportgen.statistics.significance import Test
from reportgen.tallies.moments import Moments
from reportgen.tallies.parts import loss_moments, paired_losses
from reportgen.tallies.rows import Floats
from reportgen.tasks.ranking.measure.sums import list_outcomes, list_sums

_UNSEEN_LISTS = 2
_UNSEEN_LEAD = 0.5


@dataclass(frozen=True)
class ListTotals:
    moments: Moments
    sums: dict[str, Floats]
    gaps: Moments | None
    """From the reference, as are the outcomes."""
    outcomes: dict[str, Floats] | None

    def mean(self, name: str) -> Floats:
        return self.sums[name] / self.moments.weight

    def share(self, name: str, baseline: str | None = None) -> Estimate:
        """Wilson's interval, narrowed as far as the lists vary less than numbers that are all 0 or 1.

        A few lists may happen to be alike, so it allows for two more that vary as much as that.
        """
        mean = Mean.of(self.moments, name)
        value, rows = min(max(mean.value, 0.0), 1.0), mean.rows
        widest = value * (1 - value)
        seen = mean.error**2 * rows / widest if widest > 1e-12 else 1.0
        spread = min((seen * (rows - 1) + _UNSEEN_LISTS) / (rows - 1 + _UNSEEN_LISTS), 1.0)
        limits = share_limits(value * rows / spread, (1 - value) * rows / spread)
        return Estimate(value, limits, float(self.mean(baseline)) if baseline else None)

    def against_random(self, name: str) -> Estimate:
        return self.share(name, f"random_{name}")

    def lead(self, name: str) -> Estimate:
        """Of NDCG over a baseline's, list by list."""
        return Mean.of(self.moments, name).signed(_UNSEEN_LEAD)


def totals_of(measured: Measured) -> ListTotals:
    tally = measured.tally
    moments, sums = tally[loss_moments], tally[list_sums]
    assert moments and sums
    return ListTotals(moments, sums, tally[paired_losses], tally[list_outcomes])


def _with_unjudged(measured: Measured) -> ListTotals | None:
    totals = totals_of(measured)
    return totals if "unjudged" in totals.moments.names else None


def _paired_test(name: str, ours: ListTotals, theirs: ListTotals, place: int) -> Test:
    """The paired t-test. Tied lists show no spread, so they are not taken as proof that there is none."""
    assert ours.gaps and ours.outcomes
    mean, (_, tied, _) = Mean.of(ours.gaps, name), ours.outcomes[name] / ours.gaps.weight
    if tied > 1 - 1e-12:
        mean = replace(mean, value=0.0, error=0.0)
    return Test(mean.signed(float(tied)), mean.p_value() if mean.rows >= 2 else 1.0, "paired_t")


def _paired(name: str, place: int) -> Paired:
    return Paired("paired_t", loss=name, test=partial(_paired_test, name), place=place)


@metric(totals_of, "index", compared=_paired("ndcg", 0))
def ndcg(lists: ListTotals) -> Estimate:
    """Relevance / log2(place + 1) in the top K, over the best order's. Baseline: a random order."""
    return lists.against_random("ndcg")


@metric(totals_of, "percent", compared=_paired("hit_rate", 1))
def hit_rate(lists: ListTotals) -> Estimate:
    """The share of lists with a relevant result in the top K. Baseline: a random order."""
    return lists.against_random("hit_rate")


@metric(totals_of, "index", compared=_paired("mrr", 2))
def mrr(lists: ListTotals) -> Estimate:
    """1 / the place of the first relevant result, or 0 below the top K. Baseline: a random order."""
    return lists.against_random("mrr")


@metric(totals_of, "percent", compared=_paired("precision_at_k", 3))
def precision_at_k(lists: ListTotals) -> Estimate:
    """The relevant results in the top K, over K, also in a shorter list. Baseline: a random order."""
    return lists.against_random("precision_at_k")


@metric(totals_of, "percent", compared=_paired("recall_at_k", 4))
def recall_at_k(lists: ListTotals) -> Estimate:
    """The share of the relevant items, returned or not, in the top K. Baseline: a random order."""
    return lists.against_random("recall_at_k")


@metric(totals_of, "index", compared=_paired("map", 5))
def map(lists: ListTotals) -> Estimate:
    """The mean precision at the relevant items; 0 outside the top K. Baseline: a random order."""
    return lists.against_random("map")


@metric(totals_of, "index", bounds=(-math.inf, 1))
def ndcg_skill(lists: ListTotals) -> Estimate | Undefined:
    """How far NDCG has come from a random order's (0) to a perfect one's (1). It is paired list by list."""
    room = 1 - float(lists.mean("random_ndcg"))
    if room < 1e-9:
        return Undefined("perfect_baseline")
    return replace(lists.lead("over_random").linear(1 / room), baseline=0.0)


@metric(_with_unjudged, "percent", better="lower")
def unjudged(lists: ListTotals) -> Estimate:
    """The share of the results in the top K that have no truth. No baseline."""
    return lists.share("unjudged")
