"""`make simulate`: how often each sign in the rows is acted on, and how often its look-alike is."""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
from scipy.special import expit

from docs.generate import table
from reportgen import evaluate

BOTH = {"score": ["old", "new"]}


def finds(code, data, **options):
    return any(finding.code == code for finding in evaluate(data, **options).findings)


def named(numbers):
    return np.char.add("k", numbers.astype(str))


def risks(random, rows, shift=0.0, slope=1.5):
    """The scores are the true probabilities, but for the shift."""
    z = random.normal(-1, slope, rows)
    return {"y_true": (random.random(rows) < expit(z + shift)) * 1, "y_score": expit(z)}


def grouped(random, column, groups, each, spread):
    """Two equally good models, each with its own error in each group."""
    who = np.repeat(np.arange(groups), each)
    truth = (random.random(groups) < 0.4)[who] * 1
    noise = spread * random.normal(size=(2, groups))[:, who] + random.normal(size=(2, len(who)))
    old, new = expit(1.5 * truth - 1 + noise)
    return {column: named(who), "y_true": truth, "old": old, "new": new}


def false_verdict(random, column, groups, each, **options):
    result = evaluate(grouped(random, column, groups, each, 1), **BOTH, **options)
    return result.decisions[0].outcome in ("better", "worse")


def machines(random, spread=0.6):
    which = random.integers(0, 40, 2000)
    truth = random.normal(0, 3, 2000)
    error = spread * random.normal(size=40)[which] + random.normal(size=2000)
    return finds("repeated_rows", {"unit": named(which), "y_true": truth, "y_pred": truth + error})


def areas(random, spread=0.35, broken=0):
    area = random.integers(0, 30, 5000)
    shift = spread * random.normal(size=30) + broken * (np.arange(30) == 7)
    return finds("repeated_rows", risks(random, 5000, shift[area]) | {"area": named(area)})


def ages(random):
    age = random.integers(18, 80, 3000)
    truth = random.normal(0, 3, 3000)
    error = np.sin(age / 9) + random.normal(size=3000)
    return finds("repeated_rows", {"age": age, "y_true": truth, "y_pred": truth + error})


def unrelated_columns(random):
    columns = {f"c{size}": named(random.integers(0, size, 400)) for size in range(8, 208, 10)}
    return finds("repeated_rows", risks(random, 400) | columns)


def cross_validated(random):
    cases = risks(random, 300)
    data = {name: np.tile(values, 5) for name, values in cases.items()}
    data["y_score"] = (data["y_score"] + random.normal(0, 0.02, 1500)).clip(0, 1)
    return finds("repeated_rows", data | {"record": np.tile(np.arange(300), 5)})


def oversampled(random, times=6, decimals=9):
    cases = risks(random, 2000, -2)
    rows = random.permutation(np.repeat(np.arange(2000), 1 + (times - 1) * cases["y_true"]))
    result = evaluate({"y_true": cases["y_true"][rows], "y_score": cases["y_score"][rows].round(decimals)})
    return bool(result.repeats and (times == 1 or abs(result.prevalence - cases["y_true"].mean()) < 0.002))


def split(random, by_patient=False, column="patient"):
    data = grouped(random, column, 200, 5, 0.5)
    is_test = np.repeat(np.arange(200) % 3 == 0, 5) if by_patient else random.random(1000) < 0.3
    return finds("leaky_split", data | {"split": np.where(is_test, "test", "train")}, score="old")


def numbered_again(random):
    parts = {"split": np.repeat(["train", "test"], [700, 300]), "id": np.r_[:700, :300]}
    return finds("leaky_split", risks(random, 1000) | parts)


def a_year(random, rows):
    day = random.integers(0, 360, rows)
    return day, {"date": np.datetime64("2025-01-01") + day}


def fades(random, kept=1.0, rate=0.0, rows=5000):
    """In the last two months the model keeps this much of its signal, and the log odds rise by `rate`."""
    day, dates = a_year(random, rows)
    z, is_late = random.normal(0, 1.5, rows), day >= 300
    truth = random.random(rows) < expit(np.where(is_late, kept, 1) * z - 1 + rate * is_late)
    return finds("fading", dates | {"y_true": truth * 1, "y_score": expit(z - 1 + rate * is_late)})


def errors_grow(random, errors=1.0, values=1.0, swings=0.0):
    day, dates = a_year(random, 3000)
    is_late, signal = day >= 300, random.normal(10, 3, 3000)
    monthly = np.exp(swings * random.normal(size=12))[day // 30]
    truth = signal + random.normal(size=3000) * np.where(is_late, errors, 1) * monthly
    scale = np.where(is_late, values, 1)
    return finds("fading", dates | {"y_true": truth * scale, "y_pred": signal * scale})


def cut(random, limit=1.0, centre=-2.0, slope=1.3, rows=4000):
    z = random.normal(centre, slope, rows)
    kept = expit(z) < limit
    return finds(
        "selective_truth", {"y_true": (random.random(rows) < expit(z))[kept], "y_score": expit(z)[kept]}
    )


def labelled(random, unsure, sure):
    truth = random.integers(0, 3, 3000)
    shares = np.exp(2 * np.eye(3)[truth] + random.normal(size=(3000, 3)))
    shares /= shares.sum(axis=1, keepdims=True)
    is_known = random.random(3000) < np.where(shares.max(axis=1) < 0.6, unsure, sure)
    columns = {f"p_{label}": shares[:, label] for label in range(3)}
    return finds(
        "selective_truth", {"y_true": np.where(is_known, truth, np.nan)} | columns, task="multiclass"
    )


def weighted(random, corrects):
    data = risks(random, 3000)
    chance = np.where(data["y_score"] > 0.5, 0.9, 0.2)
    data["y_true"] = np.where(random.random(3000) < chance, data["y_true"], np.nan)
    return finds(
        "selective_truth", data | {"w": 1 / chance if corrects else random.uniform(1, 2, 3000)}, weight="w"
    )


def treated(random, is_uplift):
    data, treatment = risks(random, 2000), random.integers(0, 2, 2000)
    data["y_score"] = 0.2 * (1 - data["y_score"]) if is_uplift else data["y_score"]
    return finds("doubtful_input", data | {"treatment": treatment})


SIGNS = {
    "Repeats: 40 machines, each with its own error": (True, machines),
    "Repeats: five rounds of cross-validation": (True, cross_validated),
    "Repeats: positives copied six times, and their true share": (True, oversampled),
    "Repeats: 30 areas whose rates the model does not know": (False, areas),
    "Repeats: one broken area of 30": (False, partial(areas, spread=0, broken=5)),
    "Repeats: errors that follow the age": (False, ages),
    "Repeats: 20 unrelated columns on 400 rows": (False, unrelated_columns),
    "Repeats: scores that tie at two decimals": (False, partial(oversampled, times=1, decimals=2)),
    "A winner among equals: 30 voices of 40 rows": (
        False,
        partial(false_verdict, column="voice", groups=30, each=40),
    ),
    "A winner among equals: 200 patients of 4 rows": (
        False,
        partial(false_verdict, column="patient", groups=200, each=4),
    ),
    "`leaky_split`: patients split by the row": (True, split),
    "`leaky_split`: the same under another name": (True, partial(split, column="donor")),
    "`leaky_split`: split by the patient": (False, partial(split, by_patient=True)),
    "`leaky_split`: row numbers that start again": (False, numbered_again),
    "`fading`: no signal in the last two months": (True, partial(fades, kept=0)),
    "`fading`: half of the signal": (True, partial(fades, kept=0.5)),
    "`fading`: errors grow by half": (True, partial(errors_grow, errors=1.5)),
    "`fading`: a steady year": (False, fades),
    "`fading`: positives become rarer, as the model expects": (False, partial(fades, rate=-1)),
    "`fading`: values and errors double together": (False, partial(errors_grow, values=2)),
    "`fading`: errors swing by 20% from month to month": (False, partial(errors_grow, swings=0.2)),
    "`selective_truth`: only scores under 0.3": (True, partial(cut, limit=0.3)),
    "`selective_truth`: unsure classes labelled twice as often": (
        True,
        partial(labelled, unsure=0.6, sure=0.3),
    ),
    "`selective_truth`: weights that do not allow for the labelling": (
        True,
        partial(weighted, corrects=False),
    ),
    "`selective_truth`: a weak model, whose scores stay low": (False, partial(cut, slope=0.3)),
    "`selective_truth`: a third of the classes labelled at random": (
        False,
        partial(labelled, unsure=0.3, sure=0.3),
    ),
    "`selective_truth`: weights that allow for it": (False, partial(weighted, corrects=True)),
    "Another kind: an uplift score": (True, partial(treated, is_uplift=True)),
    "Another kind: a risk score beside a treatment": (False, partial(treated, is_uplift=False)),
}


def line(sign, draws):
    should, fires = SIGNS[sign]
    random = np.random.default_rng(24)
    return [sign, "yes" if should else "no", f"{np.mean([fires(random) for _ in range(draws)]):.0%}"]


if __name__ == "__main__":
    draws = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        lines = list(pool.map(line, SIGNS, [draws] * len(SIGNS)))
    print(table(["Sign and situation", "Should it fire?", "Fired"], lines))
