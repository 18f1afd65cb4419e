"""Options that say which columns hold the truth and the models."""

from dataclasses import dataclass
from typing import Literal

from reportgen.options.declaration import option
from reportgen.registry import TaskName

Kind = Literal["score", "prediction", "probabilities", "grade"]
KINDS: tuple[Kind, ...] = ("score", "prediction", "probabilities", "grade")
"""The options that name a model's columns."""


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """Check one model

    reportgen evaluate scores.csv --truth fraud --score p --slice region
    """

    truth: str | None = option(
        None,
        "The column of true classes or numbers; one-hot columns, as 'true_{class}'; or the true side of a "
        "confusion matrix, as rows or columns.",
        "COL",
    )
    score: tuple[str, ...] = option((), "A binary model's score for the positive class.", "[NAME=]COL")
    prediction: tuple[str, ...] = option((), "A predicted class or number.", "[NAME=]COL")
    probabilities: tuple[str, ...] = option(
        (), "One column per class, as 'p_{class}' or '{class}', or one list column.", "[NAME=]PATTERN"
    )
    task: TaskName | None = option(None, "The kind of model. Inferred if not given.")
    order: tuple[str, ...] = option(
        (), "The classes from lowest to highest, for --task ordinal. Numbers need none.", "A,B,C"
    )
    positive: str | None = option(None, "The class that a binary model looks for.", "LABEL")
    threshold: tuple[float | str, ...] = option(
        (), "A row is positive when score >= threshold. 0.5 for probabilities, 0 for margins.", "[NAME=]T"
    )
    slice: tuple[str, ...] = option((), "A column by whose values the metrics are broken down.", "COL")

    @property
    def thresholds(self) -> dict[str | None, float]:
        """By the model's name, and by None for the models that are not named."""
        parts = (str(given).rpartition("=") for given in self.threshold)
        return {name.strip() or None: float(number) for name, _, number in parts}
