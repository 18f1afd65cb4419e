"""Graded models in order, and which of them are really ahead of which."""

import math
from dataclasses import dataclass

from reportgen.document.text.subject import Subject
from reportgen.records.measures import Metric
from reportgen.result import ModelResult
from reportgen.tasks.graded.record import Grades, Matchup


@dataclass(frozen=True)
class Rank:
    name: str
    mean: Metric
    ahead_of: list[str]
    behind: list[str]
    """Both clearly, and the best first."""


def grades_of(subject: Subject) -> Grades:
    assert subject.result.grades is not None
    return subject.result.grades


def matchup_of(subject: Subject, model: str) -> Matchup:
    """Against the reference."""
    reference = subject.result.models[0].name
    return next(m for m in grades_of(subject).matchups if (m.model, m.rival) == (model, reference))


def is_real(subject: Subject, matchup: Matchup) -> bool:
    """Clear, and not surely too small to matter: what a decision asks of better and worse."""
    if matchup.verdict == "no_clear_difference" or matchup.low is None or matchup.high is None:
        return False
    return max(abs(matchup.low), abs(matchup.high)) > subject.decisions[0].min_difference


def ranks(subject: Subject) -> list[Rank]:
    """The best mean first."""
    beats = {
        (pair.model, pair.rival) if pair.verdict == "better" else (pair.rival, pair.model)
        for pair in grades_of(subject).matchups
        if is_real(subject, pair)
    }
    models = sorted(subject.result.models, key=_shortfall)
    return [
        Rank(
            model.name,
            model.metrics["mean_grade"],
            [other.name for other in models if (model.name, other.name) in beats],
            [other.name for other in models if (other.name, model.name) in beats],
        )
        for model in models
    ]


def _shortfall(model: ModelResult) -> float:
    mean = model.metrics["mean_grade"]
    if mean.value is None:  # it overflowed
        return math.inf
    return mean.value if mean.better == "lower" else -mean.value


def contenders(ranked: list[Rank]) -> list[str]:
    """The models that the first is not clearly ahead of."""
    return [rank.name for rank in ranked[1:] if rank.name not in ranked[0].ahead_of]
