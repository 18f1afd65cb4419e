"""Options that say what a good model is."""

from dataclasses import dataclass
from typing import Literal

from reportgen.options.declaration import option
from reportgen.options.review import ReviewOptions

Priority = Literal["balanced", "recall", "precision"]


@dataclass(frozen=True, kw_only=True)
class JudgingOptions(ReviewOptions):
    """Choose between models and thresholds

    reportgen evaluate scores.csv --score old --score new --capacity 300
    """

    priority: Priority = option(
        "balanced", "recall if a miss is the worse mistake, precision if a false alarm is."
    )
    min_recall: float | None = option(
        None, "Goal: the fewest alerts that reach this recall.", "P", gt=0, le=1
    )
    min_precision: float | None = option(None, "Goal: the most recall at this precision.", "P", gt=0, le=1)
    max_fpr: float | None = option(
        None, "Goal: the most recall within this false positive rate.", "P", ge=0, le=1
    )
    min_accuracy: float | None = option(None, "Goal: the most recall at this accuracy.", "P", gt=0, le=1)
    capacity: int | None = option(None, "Goal: the most recall within this many alerts.", "N", gt=0)
    cost_fp: float | str | None = option(None, "The cost of a false alarm; needs --cost-fn.", "COST|COL")
    cost_fn: float | str | None = option(None, "The cost of a miss; needs --cost-fp.", "COST|COL")
    currency: str | None = option(None, "Show costs as money in this currency, such as USD.", "CODE")
    decide_on: str | None = option(
        None, "What decides between models: cost or a metric. Otherwise costs, a goal or skill.", "NAME"
    )
    min_difference: float | None = option(
        None,
        "The smallest difference that matters. 0.005 for AUC and shares, else 1% of the reference's.",
        "X",
        ge=0,
    )
    prevalence: float | None = option(None, "The share of positives expected in production.", "P", gt=0, lt=1)
    rare_share: float = option(
        0.4, "Classes are imbalanced when the rarest has under this part of an even share.", "P", ge=0, le=1
    )
