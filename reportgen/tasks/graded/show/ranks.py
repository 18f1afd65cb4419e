"""Graded models in order, and which of them are really ahead of which."""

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
    reach = max(abs(matchup.low or 0), abs(matchup.high or 0))
    return matchup.verdict != "no_clear_difference" and reach > subject.decisions[0].min_difference


def ranks(subject: Subject) -> list[Rank]:
    """The best mean first."""
    beats = {
        (each.model, each.rival) if each.verdict == "better" else (each.rival, each.model)
        for each in grades_of(subject).matchups
        if is_real(subject, each)
    }
    models = sorted(subject.result.models, key=_shortfall)
    return [
        Rank(
            own.name,
            own.metrics["mean_grade"],
            [other.name for other in models if (own.name, other.name) in beats],
            [other.name for other in models if (other.name, own.name) in beats],
        )
        for own in models
    ]


def _shortfall(model: ModelResult) -> float:
    mean = model.metrics["mean_grade"]
    return (mean.value or 0) * (1 if mean.better == "lower" else -1)


def contenders(ranked: list[Rank]) -> list[str]:
    """The models that the first is not clearly ahead of."""
    return [each.name for each in ranked[1:] if each.name not in ranked[0].ahead_of]
