"""Weighted counts as a reader can check them: whole, adding up to the rows, and giving the printed costs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from reportgen.records.decisions import Costs, Standing
from reportgen.records.measures import Amount, Confusion, Metric
from reportgen.records.thresholds import ThresholdChoice
from reportgen.result import ModelResult, Result

_FEWEST = 10
"""Of a class. Smaller amounts are printed with decimals."""


def with_whole_counts(result: Result) -> Result:
    if result.positive is None or min(share.amount for share in result.truth.classes) < _FEWEST:
        return result
    negative, positive = result.truth.classes
    positives = round(positive.amount)
    rounding = _Rounding(positives, round(negative.amount + positive.amount) - positives, result.costs)
    classes = [
        negative.model_copy(update={"amount": rounding.negatives}),
        positive.model_copy(update={"amount": rounding.positives}),
    ]
    decisions = [
        decision.model_copy(
            update={
                side: rounding.standing(getattr(decision, side), decision.criterion)
                for side in ("ours", "theirs")
            }
        )
        for decision in result.decisions
    ]
    truth = result.truth.model_copy(update={"classes": classes})
    models = list(map(rounding.model, result.models))
    return result.model_copy(update={"truth": truth, "models": models, "decisions": decisions})


@dataclass(frozen=True)
class _Rounding:
    positives: int
    negatives: int
    costs: Costs | None

    def counts(self, exact: Confusion) -> Confusion:
        tp, fp = _part(exact.tp, exact.fn, self.positives), _part(exact.fp, exact.tn, self.negatives)
        return Confusion(tp=tp, fp=fp, fn=self.positives - tp, tn=self.negatives - fp)

    def price_of(self, misses: Amount, alarms: Amount) -> float | None:
        """None unless every mistake of a kind has one price."""
        costs = self.costs
        if costs is None or costs.fp_column or costs.fn_column:
            return None
        return misses * costs.fn + alarms * costs.fp

    def cost(self, exact: Metric, at: Confusion) -> Metric:
        value, of_none, of_all = (
            self.price_of(*pair) for pair in ((at.fn, at.fp), (self.positives, 0), (0, self.negatives))
        )
        if value is None or of_none is None or of_all is None:
            return exact
        return exact.model_copy(update={"value": value, "baseline": min(of_none, of_all)})

    def model(self, model: ModelResult) -> ModelResult:
        if not isinstance(model.confusion, Confusion):
            return model
        at = self.counts(model.confusion)
        update: dict[str, Any] = {"confusion": at, "thresholds": list(map(self.choice, model.thresholds))}
        if exact := model.metrics.get("cost"):
            cost = self.cost(exact, at)
            update |= {"metrics": model.metrics | {"cost": cost}, "cost": cost.value}
        return model.model_copy(update=update)

    def choice(self, choice: ThresholdChoice) -> ThresholdChoice:
        if choice.confusion is None:
            return choice
        at = self.counts(choice.confusion)
        cost = self.price_of(at.fn, at.fp)
        unseen = choice.cross_validated and self.counts(choice.cross_validated)
        return choice.model_copy(
            update={"confusion": at, "cross_validated": unseen, "cost": choice.cost if cost is None else cost}
        )

    def standing(self, standing: Standing, criterion: str) -> Standing:
        if standing.confusion is None:
            return standing
        at = self.counts(standing.confusion)
        judged = self.cost(standing.judged, at) if criterion == "cost" else standing.judged
        return standing.model_copy(update={"confusion": at, "judged": judged})


def parts_of(shown: Amount, parts: Sequence[Amount], exact: Amount) -> list[Amount]:
    """Parts of a class's `exact` amount, as parts of the amount that is `shown` for it."""
    rests = (0 if math.isclose(part, exact) else exact - part for part in parts)
    if isinstance(shown, int):
        return [_part(part, rest, shown) for part, rest in zip(parts, rests, strict=True)]
    return [part if rest else shown for part, rest in zip(parts, rests, strict=True)]


def _part(part: Amount, rest: Amount, whole: int) -> int:
    """Never none or all unless it is."""
    return min(max(round(part), int(part > 1e-9)), whole - int(rest > 1e-9))
