"""How often the nightly rules fire, on nights that have and have not changed.

    python -m tests.simulations.nightly [falls] [small] [events] [clusters] [inputs] [causes] [classes]
        [same_rows] [volumes]

Each night is simulated rows put through the real metrics. A pool of such nights is evaluated once for each
setting, and every history is a fresh draw from it, judged night by night as `reportgen run` would.
"""

import datetime
import sys
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from scipy.special import expit, logit, ndtri, softmax

from reportgen.nightly.measure import Tonight, apply_history, run_of
from reportgen.nightly.measure.profile import ProfileSums
from reportgen.nightly.measure.signs import tally_pairing
from reportgen.nightly.measure.volume import Volume, shortfall
from reportgen.nightly.record.profile import Profiles
from reportgen.nightly.run import Past
from reportgen.records.source import Period
from reportgen.tallies.rows import Categories, InMemory
from reportgen.tasks.graded.measure import Graded
from tests.arrays import codes, result_of, rows_of

ROWS = 20_000
START = datetime.date(2026, 1, 1)


@dataclass(frozen=True)
class Setting:
    task: str
    quality: float
    """ROC AUC, or RMSE for regression."""
    spread: float = 0.0
    """The standard deviation of the true quality between nights."""
    prevalence: float = 0.03
    rows: int = ROWS
    threshold: float = 0.2
    name: str = "m0"
    drift: float = 0.0
    """Added to the scores' log odds."""
    fitted: bool = False
    """Whether the model was fitted to this quality, so that its probabilities are right."""
    level: float = 1.0
    """A regression's truth and errors are multiplied by this."""
    unscored: float = 0.0


def binary_scores(random, rows, auc, prevalence=0.03, fitted_gap=2.0):
    """A model whose positives stand out less when it is worse, while its formula stays as it was."""
    truth = (random.random(rows) < prevalence).astype(int)
    signal = random.normal(size=rows) + truth * np.sqrt(2) * ndtri(auc)
    return truth, expit(logit(0.03) + fitted_gap * signal - fitted_gap**2 / 2)


def evaluated(random, setting):
    quality, rows = setting.quality + setting.spread * random.normal(), setting.rows
    if setting.task == "multiclass":
        truth = random.choice(4, rows, p=[0.6, 0.25, 0.12, 0.03])
        signal = random.normal(size=(rows, 4)) + np.eye(4)[truth] * 1.15 * ndtri(quality)
        return result_of(rows_of("multiclass", truth, softmax(2 * signal, axis=1)))
    if setting.task == "regression":
        truth = random.lognormal(4, 0.5, rows) * setting.level
        errors = random.standard_t(5, rows) * np.sqrt(3 / 5) * quality * setting.level
        return result_of(rows_of("regression", truth, truth + errors))
    unscored = random.binomial(rows, setting.unscored)
    gap = np.sqrt(2) * ndtri(quality) if setting.fitted else 2.0
    truth, scores = binary_scores(random, rows - unscored, min(quality, 0.999), setting.prevalence, gap)
    result = result_of(
        rows_of("binary", truth, expit(logit(scores) + setting.drift), threshold=setting.threshold)
    )
    return result.model_copy(
        update={
            "models": [result.models[0].model_copy(update={"name": setting.name})],
            "source": result.source.model_copy(update={"dropped": {"missing_prediction": unscored}}),
        }
    )


@cache
def pool(setting, size):
    random = np.random.default_rng([size, zlib.crc32(repr(setting).encode())])
    return [evaluated(random, setting) for _ in range(size)]


def judged(results, window=None, profiles=None, runs=None, pairings=None):
    """Each night's Result with the history's findings alone. They follow any `runs`, and join them."""
    runs = [] if runs is None else runs
    for place, result in enumerate(results):
        date = START + datetime.timedelta(day := len(runs))
        dated = {
            "date": date,
            "period": window and Period(first=date - datetime.timedelta(window - 1), last=date),
            "source": result.source.model_copy(update={"fingerprint": str(day)}),
            "findings": [],
        }
        own = Profiles(
            judged=profiles[place] if profiles else None, pairing=pairings[place] if pairings else {}
        )
        tonight = Tonight(result.model_copy(update=dated), Past.model_construct(runs=list(runs)), own)
        yield (night := apply_history(tonight))
        runs.append(run_of(night, tonight))


def replay(results, **settings):
    """The history findings' codes for each night in turn."""
    return [codes(night) for night in judged(results, **settings)]


def histories(stretches, count, size):
    """Replays of (setting, nights) stretches. No night of a pool occurs twice in one history."""
    random = np.random.default_rng(len(stretches))
    for _ in range(count):
        order = {setting: iter(random.permutation(size)) for setting, _ in stretches}
        yield replay(
            [
                pool(setting, size)[next(order[setting])]
                for setting, nights in stretches
                for _ in range(nights)
            ]
        )


def branching(usual, fallen, nights, branches, count, size):
    """Quiet replays, and for each (runs, nights) the bad nights that follow so many of their runs."""
    random, quiet, bad = np.random.default_rng(0), [], {branch: [] for branch in branches}

    def drawn(setting, number):
        return [pool(setting, size)[at] for at in random.choice(size, number, replace=False)]

    for _ in range(count):
        runs = []
        quiet.append(replay(drawn(usual, nights), runs=runs))
        for before, length in branches:
            bad[before, length].append(replay(drawn(fallen, length), runs=runs[:before]))
    return quiet, bad


def share(replays, nights, code="degraded"):
    return float(np.mean([code in night for found in replays for night in found[nights]]))


def ever(replays, nights, code="degraded"):
    """The share of histories in which it fires on any of these nights."""
    return float(np.mean([any(code in night for night in found[nights]) for found in replays]))


USUAL = Setting("binary", 0.92)
SMALL = replace(USUAL, rows=1000)
SALES = Setting("regression", 10)
EVERY = slice(None)


def falls(count=100, size=200):
    """A fall, after so many good runs, over 100 histories."""
    cases = {
        "Binary, AUC 0.92 to 0.87": (USUAL, 0.87),
        "The same, true AUC varying by 0.005": (replace(USUAL, spread=0.005), 0.87),
        "The same, true AUC varying by 0.01": (replace(USUAL, spread=0.01), 0.87),
        "Four classes, macro AUC 0.92 to 0.87": (Setting("multiclass", 0.92), 0.87),
        "Regression, RMSE 10 to 13": (SALES, 13),
        "The same, true RMSE varying by 0.5": (replace(SALES, spread=0.5), 13),
    }
    for title, (usual, quality) in cases.items():
        fallen = replace(usual, quality=quality)
        quiet, bad = branching(usual, fallen, 40, [(runs, 1) for runs in (1, 3, 7, 28)], count, size)
        _, lasting = branching(usual, fallen, 14, [(14, 45)], count // 5, size)
        yield {
            "Nights": title,
            "Quiet, nights 2 to 7": share(quiet, slice(1, 7)),
            "Quiet, nights 8 to 40": share(quiet, slice(7, None)),
            **{f"Fall after {runs}": share(own, EVERY) for (runs, _), own in bad.items()},
            "Every night of a 45-night decline": share(lasting[14, 45], EVERY),
            "`target_shift`, quiet": share(quiet, slice(1, None), "target_shift"),
        }


def windows_of(days, window):
    """A Result for each `window` successive days."""
    windows = (zip(*days[day : day + window], strict=True) for day in range(len(days) - window + 1))
    return [result_of(rows_of("binary", *map(np.concatenate, own), threshold=0.2)) for own in windows]


def small(count=200, size=1500):
    """Small nights, of 30 positives, and a fall from 0.92 to 0.87, over 200 histories (the last two: 40)."""

    def row(title, quiet, bad):
        return {
            "Good nights before the fall": title,
            "Quiet nights alarmed": share(quiet, slice(1, None)),
            **{f"Found within {n}": ever(bad, slice(n)) for n in (1, 3, 7, 14)},
            "Flagged on night 14": share(bad, slice(13, 14)),
        }

    branches = [(before, 14) for before in (7, 14, 28, 56)]
    quiet, bad = branching(SMALL, replace(SMALL, quality=0.87), 70, branches, count, size)
    for before, _ in branches:
        yield row(str(before), [own[: before + 14] for own in quiet], bad[before, 14])
    random, weeks = np.random.default_rng(0), []
    for _ in range(count // 5):
        good, fallen = (
            [binary_scores(random, SMALL.rows, auc) for _ in range(days)]
            for auc, days in ((0.92, 48), (0.87, 14))
        )
        weeks.append((windows_of(good, 7), windows_of(good[28:34] + fallen, 7)))
    for title, window in (("28, with `window = 7`", 7), ("28, each file holding the last 7 days", None)):
        yield row(
            title,
            [replay(good, window=window) for good, _ in weeks],
            [replay(good[:28] + fallen, window=window)[28:] for good, fallen in weeks],
        )


def events(count=100, size=60):
    """One night after a good week, over 100 histories. Rough ones have 600 rows, and vary by 0.06."""
    big, rough = (
        replace(USUAL, rows=100_000, threshold=0.3, fitted=True),
        Setting("binary", 0.69, 0.06, 0.3, 600, 0.03),
    )
    cases = {
        "Threshold 0.20 to 0.21, AUC 0.92 to 0.70": (USUAL, {"threshold": 0.21, "quality": 0.7}, "yes"),
        "Renamed, AUC 0.92 to 0.70": (USUAL, {"name": "v2", "quality": 0.7}, "yes"),
        "Log odds down by 2, so recall collapses": (USUAL, {"drift": -2}, "yes"),
        "The same, with the threshold at 0.21": (USUAL, {"drift": -2, "threshold": 0.21}, "yes"),
        "Log odds up by 2, so alerts flood": (USUAL, {"drift": 2}, "yes"),
        "Threshold 0.2 to 0.85, so recall falls to 5%": (USUAL, {"threshold": 0.85}, "yes"),
        "The same, at 30 positives a night": (SMALL, {"threshold": 0.85}, "yes"),
        "Threshold 0.2 to 0.002, so alerts flood": (USUAL, {"threshold": 0.002}, "yes"),
        "Rows without a prediction, 1% to 10%": (replace(USUAL, unscored=0.01), {"unscored": 0.1}, "yes"),
        "Rough nights, then one score for every row": (rough, {"drift": -1000}, "yes"),
        "Rough nights, then random scores": (rough, {"quality": 0.5, "spread": 0}, "yes"),
        "Rough nights, then another": (rough, {}, "no"),
        "Renamed, threshold 0.2 to 0.4": (USUAL, {"name": "v2", "threshold": 0.4}, "no"),
        "Threshold 0.2 to 0.4, at 30 positives a night": (SMALL, {"threshold": 0.4}, "no"),
        "Threshold 0.2 to 0.05": (USUAL, {"threshold": 0.05}, "no"),
        "Retrained, AUC 0.88 to 0.92, more false alarms": (
            replace(big, quality=0.88),
            {"quality": 0.92},
            "no",
        ),
        "Truth and errors both 30% larger": (SALES, {"level": 1.3}, "no"),
        "Positives from 3% to 4.5% of the rows": (USUAL, {"prevalence": 0.045}, "no"),
    }
    for title, (usual, change, bad) in cases.items():
        before = 21 if usual is rough else 7
        replays = list(histories([(usual, before), (replace(usual, **change), 1)], count, size))
        fired = {
            f"`{code}`": share(replays, slice(before, None), code) for code in ("degraded", "target_shift")
        }
        yield {"The night": title, "Is it bad?": bad, **fired}


def patients(random, count, auc, *, declared, images=20):
    """A Result and a profile of images, which share their patient's truth, age and most of the signal."""
    whose = np.repeat(np.arange(count), images)
    truth = (random.random(count) < 0.3).astype(int)[whose]
    signal = np.sqrt(0.8) * random.normal(size=count)[whose] + np.sqrt(0.2) * random.normal(size=len(whose))
    scores = expit(logit(0.3) + 2 * (signal + truth * np.sqrt(2) * ndtri(auc)) - 2)
    rows, keys = rows_of("binary", truth, scores), random.integers(0, 2**63, count, dtype=np.uint64)
    if declared:
        batch = replace(rows.batches[0], columns={"cluster": keys[whose]})
        rows = InMemory(replace(rows.plan, columns=frozenset({"cluster"})), [batch])
    features = {"age": random.normal(size=count)[whose]}
    return result_of(rows), ProfileSums.of(len(whose), {"m0": {"score": scores}}, features, None, None)


def clusters(count=50, size=60):
    """Clusters, of 20 images a patient, and a fall from 0.92 to 0.70, over 50 histories."""
    for number, declared in ((30, False), (30, True), (100, False), (100, True)):
        random = np.random.default_rng(number)
        good, fallen = (
            [patients(random, number, auc, declared=declared) for _ in range(nights)]
            for auc, nights in ((0.92, size), (0.7, size // 2))
        )
        quiet, bad = [], []
        for _ in range(count):
            nights, runs = [good[at] for at in random.choice(size, 21, replace=False)], []
            profiles = [
                sums.profile(START + datetime.timedelta(day), {}) for day, (_, sums) in enumerate(nights)
            ]
            quiet.append(replay([result for result, _ in nights], profiles=profiles, runs=runs))
            bad.append(replay([fallen[random.integers(len(fallen))][0]], runs=runs[:7]))
        rules = ("degraded", "target_shift", "score_shift", "input_shift")
        yield {
            "Nights": f"{number} patients, {'with' if declared else 'without'} `cluster`",
            **{f"Quiet, `{code}`": share(quiet, slice(1, None), code) for code in rules},
            "Fall found at once": share(bad, EVERY),
        }


@dataclass(frozen=True)
class Feed:
    """One feature in five is a category. Half of the others are skewed and partly missing."""

    rows: int = 5000
    features: int = 50
    wander: float = 0.0
    """The standard deviation of each feature's level between nights, in its own standard deviations."""
    weekend: float = 0.0
    """How far each lies off on Saturdays and Sundays, in the same unit."""


BREAKS = {
    "x0": "10% in cents",
    "x1": "Up by half a deviation",
    "x2": "10% more missing",
    "x4": "5% in a new category",
    "score": "Scores up by half a deviation",
}


def profile_of(random, feed, day, broken=False):
    date, rows = START + datetime.timedelta(day), feed.rows

    def normal():
        return random.normal(feed.wander * random.normal() + feed.weekend * (date.weekday() > 4), 1, rows)

    def feature(place):
        if place % 5 == 4:
            return Categories(np.digitize(normal(), [-1.5, -0.5, 0.3, 2]), ("a", "b", "c", "d", "e", "new"))
        return normal() if place % 2 else np.where(normal() > 1.6, np.nan, np.exp(10 + normal() / 2))

    features = {f"x{place}": feature(place) for place in range(feed.features)}
    if broken:
        features["x0"][: rows // 10] *= 100
        features["x1"] += 0.5
        features["x2"][: rows // 10] = np.nan
        features["x4"].codes[: rows // 20] = 5
    scores = {"m0": {"score": expit(normal() - 3 + 0.5 * broken)}}
    return ProfileSums.of(rows, scores, features, None, None).profile(date, {})


def watched(random, feed, nights, broken_on=()):
    """For each night, the features that moved, with "score" for the scores."""
    result = pool(SMALL, 1)[0]

    def moved(profiles, runs):
        return [
            {f.evidence.get("column", "score") for f in night.findings if f.code.endswith("_shift")}
            for night in judged([result] * len(profiles), profiles=profiles, runs=runs)
        ]

    runs = []
    quiet = moved([profile_of(random, feed, day) for day in range(nights)], runs)
    return quiet, [moved([profile_of(random, feed, day, True)], runs[:day])[0] for day in broken_on]


def inputs(count=5):
    """Inputs and scores, over 5 histories of six weeks. Levels vary in standard deviations."""
    cases = {
        "Steady, 50 features": Feed(),
        "The same, 500 rows": Feed(rows=500),
        "5 features, 200,000 rows, levels varying by 0.05": Feed(200_000, 5, 0.05),
        "50 features, levels varying by 0.05": Feed(wander=0.05),
        "50 features, levels varying by 0.15": Feed(wander=0.15),
        "Varying by 0.05, weekends off by 0.5": Feed(wander=0.05, weekend=0.5),
    }
    for title, feed in cases.items():
        random = np.random.default_rng(zlib.crc32(title.encode()))
        quiet, broken = zip(*(watched(random, feed, 42, range(7, 42, 7)) for _ in range(count)), strict=True)
        found = {kind: np.mean([name in n for own in broken for n in own]) for name, kind in BREAKS.items()}
        yield {
            "Nights": title,
            "Quiet nights alarmed": np.mean([bool(n) for own in quiet for n in own[1:]]),
            **found,
        }


def sliced(random, shares=(0.4, 0.3, 0.2, 0.1), qualities=(0.93, 0.93, 0.93, 0.75)):
    """The first column matters, and the second does not."""
    regions, channels = random.choice(4, ROWS, p=shares), random.integers(0, 3, ROWS)
    truth, scores = binary_scores(random, ROWS, np.array(qualities)[regions], 0.1)
    return result_of(rows_of("binary", truth, scores, slices=[regions, channels], threshold=0.2))


def causes(count=50):
    """The cause, over 50 bad nights."""
    random = np.random.default_rng(0)
    usual = [sliced(random) for _ in range(count)]
    cases = {
        "A hard region grows from 10% to 40% of the rows": (
            {"shares": (0.3, 0.2, 0.1, 0.4)},
            ("mix", "s0", ["3"]),
        ),
        "One region falls from 0.93 to 0.75": (
            {"qualities": (0.93, 0.75, 0.93, 0.75)},
            ("some", "s0", ["1"]),
        ),
        "Every region falls by 0.05": ({"qualities": (0.88, 0.88, 0.88, 0.7)}, ("all", None, [])),
    }
    for title, (change, right) in cases.items():
        told = []
        for _ in range(count):
            week = [usual[at] for at in random.choice(count, 7, replace=False)]
            *_, night = judged([*week, sliced(random, **change)])
            account = next((f.evidence["account"] for f in night.findings if f.code == "degraded"), None)
            names = account and [part["slice"] for part in account["slices"]]
            told.append(account and (account["cause"], account["column"] if names else None, names))
        named = np.mean([each == right for each in told])
        silent = np.mean([each is None for each in told])
        yield {
            "The night": title,
            "Told rightly": named,
            "Told wrongly": abs(1 - named - silent),
            "Not told": silent,
        }


def intents(random, rows=3000, dead=None, wander=0.0, uneven=False):
    """Forty classes, of which 80% are found. Each one's log odds of that may `wander` between nights."""
    shares = 1 / np.arange(1, 41) if uneven else np.ones(40)
    truth = random.choice(40, rows, p=shares / shares.sum())
    found = random.random(rows) < expit(logit(0.8) + wander * random.normal(size=40))[truth]
    predicted = np.where(found, truth, random.integers(0, 40, rows))
    return result_of(rows_of("multiclass", truth, np.where(truth == dead, 3, predicted)))


def classes(count=50, size=80):
    """One of 40 classes dies after a good week, over 50 histories."""
    cases = {
        "3,000 rows": {},
        "400 rows": {"rows": 400},
        "3,000 rows, classes of 17 to 700": {"uneven": True},
        "3,000 rows, each recall varying by 8 points": {"wander": 0.5},
    }
    for title, setting in cases.items():
        random, quiet, bad = np.random.default_rng(zlib.crc32(title.encode())), [], []
        good, fallen = ([intents(random, dead=dead, **setting) for _ in range(size)] for dead in (None, 7))
        for _ in range(count):
            runs = []
            quiet.append(replay([good[at] for at in random.choice(size, 28, replace=False)], runs=runs))
            nights = judged([fallen[at] for at in random.choice(size, 3, replace=False)], runs=runs[:7])
            bad.append(
                [{f.evidence.get("label") for f in n.findings if f.code == "degraded"} for n in nights]
            )
        yield {
            "Nights": title,
            "Quiet nights alarmed": share(quiet, slice(1, None)),
            "Named at once": share(bad, slice(1), "7"),
            "Within 3": ever(bad, EVERY, "7"),
        }


def with_ids(task, truth, output, ids):
    """A Result, and what pairs it with other nights."""
    rows = rows_of("regression" if task == "graded" else task, truth, output)
    if task == "graded":
        rows = replace(rows, plan=replace(rows.plan, task=Graded(pass_fail=True)))
    sums = tally_pairing(rows.plan, replace(rows.batches[0], columns={"cluster": ids.astype(np.uint64)}))
    return result_of(rows), sums.signed_means(clustered=False)


def questions(random, flicker=0.01, new=0, churn=0):
    """Gives a night's marks on the same 500 questions. On night 10, `churn` of each kind are drawn anew."""
    right = random.random(500) < 0.69
    swapped = np.r_[np.flatnonzero(right)[-churn:], np.flatnonzero(~right)[-churn:]] if churn else []
    released = random.random(len(swapped)) < 0.5

    def night(day, bad):
        marks, ids = right ^ (random.random(500) < flicker), np.arange(1, 501)
        if day >= 10:
            marks[swapped] = released
        marks[500 - new :], ids[500 - new :] = random.random(new) < 0.69, 1000 * (day + 1) + np.arange(new)
        marks[np.flatnonzero(right)[: 20 * bad]] = False
        return with_ids("graded", np.zeros(500), marks.astype(float), ids)

    return night


def retrained(random, task):
    """Gives a night's predictions for the same 2,000 rows, by a model that is trained anew each night."""
    truth, noise = (random.random(2000) < 0.2).astype(int), random.normal(size=2000)
    sales = random.lognormal(4, 0.5, 2000)

    def night(day, bad):
        error = noise + 0.15 * random.normal(size=2000)
        if task == "binary":
            return with_ids(
                task, truth, expit(2 * (error + truth * (1.85 if bad else 2)) - 3), np.arange(1, 2001)
            )
        return with_ids(task, sales, sales + (10.6 if bad else 10) * error, np.arange(1, 2001))

    return night


def on_the_same_rows(nights, runs=None, paired=True):
    results, pairings = zip(*nights, strict=True)
    return replay(results, runs=runs, pairings=pairings if paired else None)


def same_rows(count=100):
    """The same rows each night, and a fall after a week, over 100 histories."""
    cases = {
        "20 of 500 answers break; 1% flicker": questions,
        "The same, without flicker": partial(questions, flicker=0),
        "The same, 5% flicker": partial(questions, flicker=0.05),
        "1% flicker, and 25 new questions a night": partial(questions, new=25),
        "1% flicker, and a release as good as the last": partial(questions, churn=50),
        "Retrained nightly, AUC 0.92 to 0.905": partial(retrained, task="binary"),
        "Retrained nightly, RMSE up 6%": partial(retrained, task="regression"),
    }
    for title, world in cases.items():
        random, found = np.random.default_rng(zlib.crc32(title.encode())), defaultdict(list)
        for _ in range(count):
            night = world(random)
            good, bad = [night(day, False) for day in range(21)], [night(day, True) for day in (7, 8, 9)]
            for paired in (False, True):
                runs = []
                found["quiet", paired].append(on_the_same_rows(good, runs, paired))
                found["fall", paired].append(on_the_same_rows([*bad, good[9]], runs[:7], paired))
            found["early"].append(on_the_same_rows(bad[:1], runs[:2]))
        yield {
            "Nights": title,
            "Quiet, unpaired": share(found["quiet", False], slice(1, None)),
            "Quiet, paired": share(found["quiet", True], slice(1, None)),
            "Found, unpaired": share(found["fall", False], slice(1)),
            "Found, paired": share(found["fall", True], slice(1)),
            "After only 2 runs": share(found["early"], EVERY),
            "Still flagged once mended": share(found["fall", True], slice(3, None)),
        }


def short_nights(rows, start=START):
    """Whether each night is found to lack rows."""
    nights = []
    for day, own in enumerate(rows):
        tonight = Volume(start + datetime.timedelta(day), own)
        nights.append(replace(tonight, lacking=shortfall(tonight, nights) is not None))
    return [night.lacking for night in nights]


def volumes(count=500):
    """A twentieth of the rows on a working day, over 500 histories of twelve weeks."""
    cases = {
        "Steady, varying by 15%": (20_000, 0.15, 1),
        "Varying by 50%": (20_000, 0.5, 1),
        "About 20 rows": (20, 0.15, 1),
        "Weekends and holidays at 20%": (20_000, 0.15, 0.2),
        "Weekends and holidays at 10%": (20_000, 0.15, 0.1),
        "Weekends and holidays at 5%": (20_000, 0.15, 0.05),
    }
    for title, (usual, spread, off) in cases.items():
        random, quiet, holidays, found = np.random.default_rng(zlib.crc32(title.encode())), [], [], []
        for _ in range(count):
            start = START + datetime.timedelta(int(random.integers(7)))
            weekend = (np.arange(84) + start.weekday()) % 7 > 4
            holiday = ~weekend & (random.random(84) < 0.04)
            level = usual * np.where(weekend | holiday, off, 1) * random.lognormal(0, spread, 84)
            rows = np.maximum(random.poisson(level), 1).tolist()
            flagged = np.array(short_nights(rows, start))
            quiet += list(flagged)
            holidays += list(flagged[holiday])
            day = 7 + random.choice(np.flatnonzero(~(weekend | holiday)[7:]))
            found.append(short_nights([*rows[:day], max(rows[day] // 20, 1)], start)[-1])
        yield {
            "Nights": title,
            "Quiet nights alarmed": np.mean(quiet),
            "Holidays alarmed": np.mean(holidays),
            "Found": np.mean(found),
        }


def main(*names):
    for table in (falls, small, events, classes, same_rows, volumes, clusters, inputs, causes):
        for index, row in enumerate(table() if table.__name__ in names or not names else ()):
            if index == 0:
                print(f"\n{table.__doc__}")
                print("\n| " + " | ".join(row) + " |\n|---|" + "---:|" * (len(row) - 1))
            print(
                "| " + " | ".join(v if isinstance(v, str) else f"{v:.1%}" for v in row.values()) + " |",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
