"""Options that say what a good model is."""

import re
from dataclasses import dataclass
from typing import Literal

from reportgen.errors import InputError
from reportgen.options.declaration import option
from reportgen.options.review import ReviewOptions

Priority = Literal["balanced", "recall", "precision"]


_PERIODS = ("hour", "day", "week", "month", "quarter", "year")
_VOLUME = re.compile(
    rf"(?P<rows>\d{{1,16}}|\d{{1,3}}([,._ ]\d{{3}}){{1,5}})\s*(/|per )\s*(?P<period>{'|'.join(_PERIODS)})"
)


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
    min_accuracy: float | None = option(
        None, "Goal: the most recall at this accuracy; with many classes, the most answers.", "P", gt=0, le=1
    )
    capacity: int | None = option(None, "Goal: the most recall within this many alerts.", "N", gt=0)
    cost_fp: float | str | None = option(None, "The cost of a false alarm; needs --cost-fn.", "COST|COL")
    cost_fn: float | str | None = option(None, "The cost of a miss; needs --cost-fp.", "COST|COL")
    currency: str | None = option(None, "Show costs or marks as money in this currency, such as USD.", "CODE")
    decide_on: str | None = option(
        None, "What decides between models: cost or a metric. Otherwise costs, a goal or skill.", "NAME"
    )
    min_difference: float | None = option(
        None,
        "The smallest difference that matters. At most 0.005 for AUC and shares, else 1%.",
        "X",
        ge=0,
    )
    prevalence: float | None = option(None, "The share of positives expected in production.", "P", gt=0, lt=1)
    volume: str | None = option(
        None,
        "The real traffic, such as 200000/year. Counts, costs and --capacity are then for it.",
        "N/PERIOD",
    )
    rare_share: float = option(
        0.4, "Classes are imbalanced when the rarest has under this part of an even share.", "P", ge=0, le=1
    )

    @property
    def traffic(self) -> tuple[int, str] | None:
        """The volume's rows and period."""
        if self.volume is None:
            return None
        found = _VOLUME.fullmatch(self.volume.strip().lower())
        rows = int(re.sub(r"\D", "", found["rows"])) if found else 0
        if not found or not 0 < rows <= 10**15:
            raise InputError(
                f"--volume cannot be {self.volume!r}. Give a whole number of rows for each "
                f"{', '.join(_PERIODS[:-1])} or {_PERIODS[-1]}, as in 200000/year.",
                "volume",
            )
        return rows, found["period"]
