"""Both rates of the rules on groups: python -m tests.simulations.groups [DRAWS] [TABLE ...]"""

import sys
import zlib
from functools import partial

import numpy as np
from scipy.special import expit, logit

from docs.generate import table
from reportgen.analyses.fairness.record import Protected
from reportgen.engine.formulas.probabilities import ece
from reportgen.engine.measured import gather
from reportgen.tallies.tally import tally_rows
from tests.arrays import result_of, rows_of
from tests.simulations.clustered import Correlated, Design
from tests.simulations.truthful import blames, truthful_world
from tests.tallies.clustering import with_clusters

ROWS = 4000


def _groups(random, rows=ROWS):
    """The last of the four is the one with the fault."""
    return random.choice(4, rows, p=[0.4, 0.25, 0.2, 0.15])


def _truth(random, odds):
    return (random.random(len(odds)) < expit(odds)).astype(int)


def probabilities(random, factor=1.0, slope=1.0):
    """The groups' risks differ. `factor` is on the last one's true odds, and `slope` on everyone's scores."""
    group = _groups(random)
    odds = random.normal(-2.5, 1, ROWS) + 0.4 * group
    truth = _truth(random, odds + np.log(factor) * (group == 3))
    return result_of(rows_of("binary", truth, expit(slope * odds), slices=[group]))


def claims(random, factor=1.0):
    group = _groups(random, 20_000)
    rate = 0.08 * random.lognormal(0, 0.5, len(group))
    losses = random.poisson(rate * np.where(group == 3, factor, 1)) * random.exponential(size=len(group))
    return result_of(rows_of("regression", losses, rate, slices=[group]))


def attacks(random, *losses):
    """Group 0 is harmless and the others are attacks. Each model's scores for the last fall by its loss."""
    kind = random.choice(4, ROWS, p=[0.7, 0.15, 0.1, 0.05])
    signal = np.where(kind > 0, 1.0, -1.0)
    scores = (expit(2 * (signal - loss * (kind == 3) + random.normal(size=ROWS))) for loss in losses)
    return result_of(rows_of("binary", (kind > 0).astype(int), *scores, slices=[kind]))


def bands(random, noise=False):
    """Five bands of a strong input. With `noise`, the middle one's scores are shuffled."""
    strong, weak = random.normal(size=(2, 10_000))
    odds, band = -1 + 2 * strong + 0.7 * weak, np.digitize(strong, [-0.8, -0.25, 0.25, 0.8])
    score = expit(odds)
    if noise:
        score[band == 2] = random.permutation(score[band == 2])
    return result_of(rows_of("binary", _truth(random, odds), score, slices=[band]))


def houses(random, error=1.0):
    """Errors are a fifth of the price, and `error` times that in the band of the largest."""
    size = random.normal(size=ROWS)
    price, band = np.exp(5 + 0.4 * size + random.normal(0, 0.2, ROWS)), np.digitize(size, [-0.7, 0, 0.7])
    spread = 0.2 * np.where(band == 3, error, 1)
    truth = price * random.lognormal(-(spread**2) / 2, spread)
    return result_of(rows_of("regression", truth, price, slices=[band]))


def _protected(truth, group, *outputs):
    rows = rows_of("binary", truth, *outputs, slices=[group])
    return result_of(rows, (Protected(references={"s0": None}),), protected=["s0"])


def selections(random, rates):
    group = _groups(random, 20_000)
    selected = (random.random(len(group)) < np.take(rates, group)).astype(int)
    return _protected(selected ^ (random.random(len(group)) < 0.1), group, selected)


def challenger(random, shift=0.0):
    """It knows a further input, and scores the last group down by `shift`."""
    group, (known, further) = _groups(random), random.normal(size=(2, ROWS))
    odds = known + further
    return _protected(_truth(random, odds), group, expit(0.85 * known), expit(odds - shift * (group == 3)))


def finds(code, result):
    return any(finding.code == code for finding in result.findings)


def is_adverse(result):
    return any(group.adverse for grouping in result.fairness for group in grouping.groups)


def is_trade_off(result):
    return result.decisions[0].outcome == "trade_off"


_BIASED, _WEAK, _LOST = (partial(finds, code) for code in ("biased_slice", "weak_slice", "slice_regression"))
RULES = {
    "`biased_slice`: true probabilities; twice the odds in 600 rows": (
        _BIASED,
        probabilities,
        partial(probabilities, factor=2),
    ),
    "`biased_slice`: overconfident everywhere; half the odds in 600 rows": (
        _BIASED,
        partial(probabilities, slope=1.5),
        partial(probabilities, factor=0.5),
    ),
    "`biased_slice`: right prices; twice the losses on 3,000 policies": (
        _BIASED,
        claims,
        partial(claims, factor=2),
    ),
    "`weak_slice`: equal kinds of attack; recall of 66% against 84% on 200 rows": (
        _WEAK,
        lambda random: attacks(random, 0),
        lambda random: attacks(random, 0.6),
    ),
    "`slice_regression`: equal models; that fall in recall": (
        _LOST,
        lambda random: attacks(random, 0, 0),
        lambda random: attacks(random, 0, 0.6),
    ),
    "`weak_slice`: bands of a strong input; noise in the middle one": (
        _WEAK,
        bands,
        partial(bands, noise=True),
    ),
    "`weak_slice`: errors that grow with prices; twice that for the dearest": (
        _WEAK,
        houses,
        partial(houses, error=2),
    ),
    "Four fifths: equal rates; 17% against 23.5%, with the largest group at 20%": (
        is_adverse,
        partial(selections, rates=[0.2] * 4),
        partial(selections, rates=[0.2, 0.235, 0.2, 0.17]),
    ),
    "`trade_off`: a better, fair challenger; one that scores 600 rows down": (
        is_trade_off,
        challenger,
        partial(challenger, shift=1),
    ),
}


def rules(draws):
    lines = []
    for name, (fires, sound, faulty) in RULES.items():
        random = np.random.default_rng(zlib.crc32(name.encode()))
        rates = (
            [fires(draw(random)) for _ in range(n)] for draw, n in ((sound, draws), (faulty, draws // 4))
        )
        lines.append([name, *(f"{np.mean(fired):.0%}" for fired in rates)])
    return table(["Rule: when it should not fire; when it should", "Should not", "Should"], lines)


def law(draws):
    blamed = [bool(blames(truthful_world(np.random.default_rng(seed)).result())) for seed in range(draws)]
    return f"True probabilities or means were blamed in {sum(blamed)} of {draws} reports.\n"


def _calibrated(random, rows, rate, shift, slope):
    truth = (random.random(rows) < rate).astype(int)
    odds = 1.8 * (random.normal(size=rows) + 1.8 * truth) - 1.62 + logit(rate)
    return rows_of("binary", truth, expit(shift + slope * odds))


def _ece(rows):
    (whole,) = gather(rows, *tally_rows(rows))
    return ece.describe(whole.models[0].estimates_of([ece])["ece"])


def ece_coverage(design, draws, *model, population=1_000_000):
    """Whether each range that was given held the truth. `model` is the rate, the shift and the slope."""
    truth, random = _ece(_calibrated(np.random.default_rng(0), population, *model)).value, design.generator(3)
    held = []
    for _ in range(draws):
        members = design.members(random)
        rows = _calibrated(Correlated(random, members, design), len(members), *model)
        metric = _ece(with_clusters(rows, members))
        if metric.low is not None:
            held.append(metric.low <= truth <= metric.high)
    return held


def ece_ranges(draws):
    models = {"Right": (0.5, 0, 1), "Right, 10% positives": (0.1, 0, 1), "Overconfident": (0.3, 0, 2)}
    lines = []
    for design in (Design(30), Design(30, uneven=True), Design(150, each=8), Design(150, True, each=8)):
        cells = (ece_coverage(design, draws, *model) for model in models.values())
        lines.append([str(design), *(f"{sum(held)} of {len(held)}" for held in cells)])
    return table(["Clusters", *models], lines)


if __name__ == "__main__":
    draws, *names = sys.argv[1:] or ["100"]
    for make in (rules, law, ece_ranges):
        if not names or make.__name__ in names:
            print(make(int(draws)), flush=True)
