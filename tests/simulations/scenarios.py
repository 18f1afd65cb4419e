"""Populations to draw from. Each draw has two models of equal skill, whose errors are correlated."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, softmax

from tests.arrays import rows_of


def _twins(random, shape):
    """Two standard normal arrays that correlate at 0.7."""
    shared = random.normal(size=shape) * np.sqrt(0.7)
    return [shared + random.normal(size=shape) * np.sqrt(0.3) for _ in range(2)]


def _binary(random, rows, shape, prevalence, handicap):
    """Scores are true probabilities, so they are calibrated; `tied` then rounds them to seven values."""
    truth = (random.random(rows) < prevalence).astype(int)
    separation, hidden = {"normal": (1.81, 0), "mixed": (3, 0.3), "tied": (0.9, 0), "noise": (0, 0)}[shape]
    shown = truth * (random.random(rows) >= hidden)
    scores = []
    for noise, gap in zip(_twins(random, rows), (separation, separation * (1 - handicap)), strict=True):
        signal = noise + gap * shown
        if shape == "tied":
            signal = signal.round().clip(-3, 3)
        ratio = hidden + (1 - hidden) * np.exp(gap * signal - gap**2 / 2) if gap else np.exp(signal)
        scores.append(expit(logit(prevalence) + np.log(ratio)))
    return truth, scores


def _multiclass(random, rows, shares, handicap):
    truth = random.choice(len(shares), rows, p=shares)
    marked = np.eye(len(shares))[truth]
    return truth, [
        softmax(gap * (noise + gap * marked) + np.log(shares), axis=1)
        for noise, gap in zip(_twins(random, marked.shape), (2, 2 * (1 - handicap)), strict=True)
    ]


def _regression(random, rows, shape, handicap):
    """Errors have mean 0 and do not depend on the truth."""
    truth = 20 + 10 * random.random(rows)
    error = {
        "normal": lambda z: z,
        "skewed": lambda z: np.exp(z / 2) - np.exp(1 / 8),
        "very skewed": lambda z: np.exp(z) - np.exp(1 / 2),
    }[shape]
    first, second = _twins(random, rows)
    return truth, [truth - error(first), truth - error(second) * (1 + handicap)]


SHARES = {"even": [0.25] * 4, "uneven": [0.6, 0.25, 0.12, 0.03], "ten classes": [0.1] * 10}


@dataclass(frozen=True)
class Scenario:
    task: str
    shape: str
    prevalence: float = 0.5
    weighted: bool = False

    def __str__(self):
        positives = [f"{self.prevalence:.0%} positives"] * (self.task == "binary")
        return ", ".join([self.task, self.shape, *positives] + ["weighted"] * self.weighted)

    def draw(self, random, rows, *, handicap=0.0, models=2, labels=False, sliced=False):
        """`handicap` weakens the second model. Weights are lognormal, and cut the effective rows to half."""
        if self.task == "binary":
            truth, outputs = _binary(random, rows, self.shape, self.prevalence, handicap)
        elif self.task == "multiclass":
            truth, outputs = _multiclass(random, rows, SHARES[self.shape], handicap)
        else:
            truth, outputs = _regression(random, rows, self.shape, handicap)
        threshold = 0.5 if self.prevalence == 0.5 else 0.06
        if labels:
            outputs = [o.argmax(axis=1) if o.ndim == 2 else (o >= threshold).astype(int) for o in outputs]
        return rows_of(
            self.task,
            truth,
            *outputs[:models],
            weight=random.lognormal(0, 0.83, rows) if self.weighted else None,
            threshold=threshold,
            slices=self._slices(random, truth) if sliced else (),
        )

    def _slices(self, random, truth):
        """Two columns; in the first, the share of class 1 differs threefold between slices."""
        tilted = (truth == 1) & (self.task != "regression")
        first = np.where(
            tilted, random.choice(4, len(truth), p=[0.45, 0.2, 0.2, 0.15]), random.choice(4, len(truth))
        )
        return first, random.choice(3, len(truth), p=[0.6, 0.3, 0.1])


def scenarios(binary_shapes=("normal", "mixed", "tied")):
    for weighted in (False, True):
        for shape in binary_shapes:
            for prevalence in (0.03, 0.5):
                yield Scenario("binary", shape, prevalence, weighted)
        for shape in SHARES:
            yield Scenario("multiclass", shape, weighted=weighted)
        for shape in ("normal", "skewed", "very skewed"):
            yield Scenario("regression", shape, weighted=weighted)
