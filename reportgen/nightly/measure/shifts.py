"""A night's scores and features against those of its usual nights."""

import datetime
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from reportgen.nightly.measure.comparable import without_overlap
from reportgen.nightly.measure.moves import ColumnNight, Moved, Strictness, largest_move
from reportgen.nightly.measure.pictures import picture_of
from reportgen.nightly.nights import predecessor
from reportgen.nightly.record import Watch
from reportgen.nightly.record.evidence import InputShift, ScoreShift
from reportgen.nightly.record.profile import ColumnSummary, Profile, ScorePart
from reportgen.records.source import Period
from reportgen.statistics.usual_shares import GROSS

_CHANCE_OF_SCORES, _CHANCE_OF_INPUTS = 0.01, 0.02
"""Of a false alarm on a usual night, however many models and features there are."""

_USUAL_RUNS = 56

_FEWEST_RUNS, _MOST_PICTURES = 2, 2

_RUNS_TO_BECOME_USUAL = 7

Finder = Callable[[Profile], ColumnSummary | None]


@dataclass(frozen=True)
class Profiled:
    """One night's rows."""

    profile: Profile
    period: Period | None


@dataclass(frozen=True)
class Judged:
    """One column that had enough usual nights."""

    runs: int
    move: Moved | None = None
    returned: bool = False
    """It has left what had become usual for what was usual before, which is no news."""
    usual: Sequence[ColumnSummary] = ()


@dataclass(frozen=True)
class Shifts:
    """One profile against the earlier ones of its kind, which are oldest first and none of a bad night."""

    tonight: Profiled
    earlier: Sequence[Profiled]
    early: bool = False
    bad_night: bool = False
    """The model has degraded on these rows, so the question is no longer whether anything moved, but what."""

    @property
    def profile(self) -> Profile:
        return self.tonight.profile

    @cached_property
    def scores(self) -> dict[str, dict[ScorePart, Judged]]:
        """By model."""
        models = self.profile.scores
        chance = _CHANCE_OF_SCORES / max(1, sum(map(len, models.values())))
        return {
            model: {
                part: judged
                for part, summary in parts.items()
                if (judged := self._judged(summary, self._finder(model, part), chance))
            }
            for model, parts in models.items()
        }

    @cached_property
    def inputs(self) -> dict[str, Judged]:
        features = self.profile.features
        chance = _CHANCE_OF_INPUTS / max(1, len(features))
        judged = {name: self._judged(own, partial(_feature, name), chance) for name, own in features.items()}
        judged |= {name: self._lost(name) for name in self.profile.skipped}
        return {name: each for name, each in judged.items() if each}

    def score_shift(self, model: str) -> ScoreShift | None:
        moves = [
            (each.move, each.runs, part) for part, each in self.scores.get(model, {}).items() if each.move
        ]
        if not moves:
            return None
        move, runs, part = max(moves, key=lambda found: found[0].angle)
        return ScoreShift(part=part, **self._evidence(move, runs))

    def input_shifts(self) -> list[InputShift]:
        """The largest move first."""
        moves = [(each.move, each.runs, name) for name, each in self.inputs.items() if each.move]
        return [
            InputShift(column=name, place=place, **self._evidence(move, runs))
            for place, (move, runs, name) in enumerate(sorted(moves, key=lambda found: -found[0].angle))
        ]

    def watch(self) -> Watch:
        judged = [*self.inputs.values(), *(each for parts in self.scores.values() for each in parts.values())]
        pictures = [
            picture_of(shift, self.profile.features[shift.column], self.inputs[shift.column].usual)
            for shift in self.input_shifts()[:_MOST_PICTURES]
            if shift.column in self.profile.features
        ]
        return Watch(
            date=self.profile.date,
            rows=self.profile.rows,
            runs=max((each.runs for each in judged), default=0),
            features=list(self.profile.features),
            skipped=self.profile.skipped,
            moved=any(each.move for each in judged),
            pictures=list(filter(None, pictures)),
        )

    def marked(self) -> Profile:
        """The profile as the history keeps it, saying what moved."""

        def mark(summary: ColumnSummary, judged: Judged | None) -> ColumnSummary:
            return summary.model_copy(update={"moved": bool(judged and (judged.move or judged.returned))})

        scores = {
            model: {part: mark(summary, self.scores[model].get(part)) for part, summary in parts.items()}
            for model, parts in self.profile.scores.items()
        }
        features = {name: mark(own, self.inputs.get(name)) for name, own in self.profile.features.items()}
        return self.profile.model_copy(update={"scores": scores, "features": features})

    def _finder(self, model: str, part: ScorePart) -> Finder:
        """A model with a new name is set against the old one only once: new scores are to be expected."""
        renamed = not any(model in night.profile.scores for night in self.earlier[-1:])

        def find(earlier: Profile) -> ColumnSummary | None:
            name = predecessor(model, list(self.profile.scores), list(earlier.scores)) if renamed else model
            return earlier.scores.get(name or "", {}).get(part)

        return find

    def _judged(self, summary: ColumnSummary, find: Finder, chance: float) -> Judged | None:
        """None if there are too few usual nights."""
        periods = {night.profile.date: night.period for night in self.earlier}
        nights = [
            ColumnNight(night.profile.date, night.profile.effective_rows, own)
            for night in self.earlier
            if (own := find(night.profile))
        ]
        usual, former = (
            without_overlap(each, self.tonight.period, lambda night: periods[night.date])[-_USUAL_RUNS:]
            for each in _usual_and_former(nights, self.profile.date)
        )
        if len(usual) < _FEWEST_RUNS:
            return None
        tonight = ColumnNight(self.profile.date, self.profile.effective_rows, summary)
        strictness = Strictness(5 * chance, GROSS / 2) if self.bad_night else Strictness(chance, GROSS)
        move = largest_move([*usual, tonight], strictness)
        if move and len(former) >= _RUNS_TO_BECOME_USUAL and not largest_move([*former, tonight], strictness):
            return Judged(len(usual), returned=True)
        return Judged(len(usual), move, usual=[night.summary for night in usual])

    def _lost(self, name: str) -> Judged | None:
        """A feature that can no longer be read is told of for as long as any other change would be."""
        usual = [
            own for night in self.earlier[-_RUNS_TO_BECOME_USUAL:] if (own := _feature(name, night.profile))
        ]
        reason = self.profile.skipped[name]
        if not usual or reason == "other_part":
            return None
        if reason == "absent":
            return Judged(len(usual), Moved("absent", 1.0, 0.0, math.pi))
        # Many categories may pass for an id on one night and not on the next, but numbers may not.
        changed = reason == "unreadable" or usual[-1].kind == "numbers"
        return Judged(len(usual), Moved("kind", 1.0, 0.0, math.pi / 2)) if changed else None

    def _evidence(self, move: Moved, runs: int) -> dict[str, Any]:
        told = {key: getattr(move, key) for key in ("move", "value", "usual", "cut", "categories")}
        return told | {"runs": runs, "date": self.profile.date, "early": self.early}


def _feature(name: str, profile: Profile) -> ColumnSummary | None:
    return profile.features.get(name)


def _usual_and_former(
    nights: Sequence[ColumnNight], date: datetime.date
) -> tuple[list[ColumnNight], list[ColumnNight]]:
    """A night that moved is not usual, unless the move lasted for a week or may be its weekday's habit."""
    usual: list[ColumnNight] = []
    former: list[ColumnNight] = []
    streak: list[ColumnNight] = []
    odd: list[ColumnNight] = []
    for night in nights:
        (odd if night.summary.moved else usual).append(night)
        streak = [*streak, night] if night.summary.moved else []
        if len(streak) == _RUNS_TO_BECOME_USUAL:
            former, usual, streak, odd = usual, streak, [], []
    known = {night.date.weekday() for night in usual if (date - night.date).days <= 28}
    habits = [night for night in odd if night.date.weekday() not in known and (date - night.date).days >= 7]
    return sorted([*usual, *habits], key=lambda night: night.date), former
