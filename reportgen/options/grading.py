"""Options for rows that come with their own marks, and so need no truth."""

from dataclasses import dataclass
from typing import Literal

from reportgen.options.declaration import option


@dataclass(frozen=True, kw_only=True)
class GradingOptions:
    """Evaluate answers

    reportgen evaluate marks.csv --grade old --grade new
    """

    grade: tuple[str, ...] = option(
        (), "A model's mark on each row, such as right or wrong. There is no truth column.", "[NAME=]COL"
    )
    better: Literal["higher", "lower"] | None = option(
        None, "Which marks are better, or which scores rank first. Higher if not given."
    )
    grade_name: str | None = option(
        None, "What the marks are, such as NDCG or seconds. With --currency they are money.", "TEXT"
    )
