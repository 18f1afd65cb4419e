"""How often each check on the reading fires on clean data, and how often it finds its own fault."""

import sys
import tempfile
import warnings
import zlib
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit, logit, softmax

from reportgen.errors import InputError
from reportgen.loading import open_dataset
from reportgen.options.validation import parse_options

SIZES = (12, 30, 100, 1_000)
DRAWS = 25


def binary(random, rows, rate=0.3, gap=1.5):
    truth = (random.random(rows) < rate).astype(int)
    truth[:2] = 0, 1
    odds = logit(rate) + gap * (random.normal(size=rows) + gap * truth) - gap**2 / 2
    return {"y_true": truth, "y_score": expit(odds)}


def scored(change, **shape):
    def draw(random, rows):
        columns = binary(random, rows, **shape)
        return columns | {"y_score": change(columns["y_score"])}

    return draw


def labelled(random, rows, threshold=0.5, change=lambda p: p, **shape):
    columns = binary(random, rows, **shape)
    score = columns["y_score"]
    return columns | {"y_pred": (score >= threshold).astype(int), "y_score": change(score)}


def classes(random, rows, number=5, gap=2.5, skew=1.0, weights=0.0, digits=15, probabilities=True):
    shares = skew ** np.arange(number) / (skew ** np.arange(number)).sum()
    truth = random.choice(number, rows, p=shares)
    odds = gap * (random.normal(size=(rows, number)) + gap * np.eye(number)[truth]) + np.log(shares)
    columns = {f"p_{at}": own.round(digits) for at, own in enumerate(softmax(odds, axis=1).T)}
    predicted = (odds + weights * random.normal(size=number)).argmax(axis=1)
    return {"y_true": truth, "y_pred": predicted} | (columns if probabilities else {})


labels = partial(classes, probabilities=False)


def ordered(random, rows, bias=0.0, first=1, number=5):
    level = random.normal(size=rows)
    said = 0.7 * level + random.normal(bias, 0.4, rows)
    steps = (
        np.clip(np.round(own + (number - 1) / 2), 0, number - 1).astype(int) + first for own in (level, said)
    )
    return dict(zip(("y_true", "y_pred"), steps, strict=True))


def fitted(random, rows, kind):
    """Labels and probabilities as scikit-learn gives them. An SVC's need not agree."""
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.svm import SVC

    number = int(random.choice([2, 3, 5]))
    truth = np.r_[np.arange(200) % number, random.integers(0, number, rows)]
    inputs = random.normal(size=(len(truth), number)) + 1.5 * np.eye(number)[truth]
    with warnings.catch_warnings(action="ignore"):
        model = SVC(probability=True, random_state=0) if kind == "svc" else KNeighborsClassifier(4)
        shares = model.fit(inputs[:200], truth[:200]).predict_proba(inputs[200:])
    columns = {f"p_{at}": own for at, own in enumerate(shares.T)}
    return {"y_true": truth[200:], "y_pred": model.predict(inputs[200:])} | columns


def quantity(random, rows, level=12.0, spread=0.5, noise=0.3, true=np.exp, said=np.exp):
    signal = random.normal(level, spread, rows)
    return {"y_true": true(signal + random.normal(0, noise, rows)), "y_pred": said(signal)}


def claims(random, rows, said):
    """Mostly 0, with a long tail."""
    risk = random.beta(1, 12, rows)
    truth = (random.random(rows) < risk) * random.lognormal(7, 1.5, rows)
    return {"y_true": truth.round(2), "y_pred": said(risk)}


def with_column(draw, name, values):
    return lambda random, rows: draw(random, rows) | {name: values(random, rows)}


def changed(draw, name, change):
    def again(random, rows):
        columns = draw(random, rows)
        return columns | {name: change(columns[name], random)}

    return again


def marked(draw, name, marker, share):
    def mark(values, random):
        places = random.choice(len(values), max(1, round(share * len(values))), replace=False)
        return np.where(
            np.isin(np.arange(len(values)), places),
            marker,
            values.astype(type(marker) if isinstance(marker, str) else values.dtype),
        )

    return changed(draw, name, mark)


def summary(random, rows, name):
    frame = pl.DataFrame(labels(random, 20 * rows, number=3, gap=1.2))
    return frame.group_by("y_true", "y_pred", maintain_order=True).len(name).to_dict()


def summary_by(random, rows, name, *keys):
    """Counted by a score to one decimal, or by labels and a site."""
    columns = labelled(random, 20 * rows, change=lambda p: p.round(1))
    frame = pl.DataFrame(columns | {"site": random.choice(list("abcd"), 20 * rows)})
    return frame.group_by("y_true", *keys, maintain_order=True).len(name).to_dict()


def two_models(random, rows, paired):
    """Both on the same cases, or each on its own half."""
    cases = np.arange(rows) // 2 if paired else random.integers(0, rows, rows)
    return binary(random, rows) | {"case_id": cases, "model": np.array(["old", "new"])[np.arange(rows) % 2]}


def confident(random, rows, **shape):
    return labelled(random, rows, change=lambda p: np.maximum(p, 1 - p), **shape)


def swapped(random, rows, order):
    columns = classes(random, rows)
    return columns | {f"p_{at}": columns[f"p_{other}"] for at, other in enumerate(order)}


def same(values):
    return values


CLEAN = {
    "probabilities": binary,
    "rare positives": partial(binary, rate=0.02),
    "no skill": partial(binary, gap=0.01),
    "nearly perfect": partial(binary, gap=4),
    "probabilities to one decimal": scored(lambda p: p.round(1)),
    "probabilities to four decimals": scored(lambda p: p.round(4)),
    "percentages as whole numbers": scored(lambda p: (100 * p).round().astype(int)),
    "logits": scored(logit),
    "logits to one decimal": scored(lambda p: logit(p).round(1)),
    "small margins": scored(lambda p: (0.5 + logit(p) / 6).round(2)),
    "anomaly scores": scored(lambda p: 0.1 * p / (1 - p)),
    "alerts only": scored(lambda p: 0.5 + p / 2),
    "a label at 0.5": labelled,
    "a label at 0.1, rounded scores": partial(labelled, threshold=0.1, change=lambda p: p.round(2)),
    "a label beside margins": partial(labelled, change=logit),
    "a label on alerts only": partial(labelled, threshold=0.6, change=lambda p: 0.5 + p / 2),
    "labels of -1 and 1": changed(
        changed(partial(labels, number=2), "y_true", lambda y, _: 2 * y - 1), "y_pred", lambda y, _: 2 * y - 1
    ),
    "five classes": classes,
    "weighted classes": partial(classes, gap=1.2, weights=1.5),
    "class probabilities to two decimals": partial(classes, gap=0.5, digits=2),
    "skewed classes": partial(labels, number=8, skew=0.5, gap=1),
    "twenty classes, no skill": partial(labels, number=20, gap=0.01),
    "nearest neighbours": partial(fitted, kind="neighbours"),
    "an SVC": partial(fitted, kind="svc"),
    "ratings": ordered,
    "ratings, predicted too low": partial(ordered, bias=-0.5),
    "ratings up to 5+": lambda random, rows: {
        name: np.where(own == 5, "5+", own.astype(str)) for name, own in ordered(random, rows).items()
    },
    "sentiment from -1 to 1": partial(ordered, first=-1, number=3),
    "a feature called count": with_column(binary, "count", lambda random, rows: random.poisson(3, rows)),
    "labels and a feature called n": with_column(labels, "n", lambda random, rows: random.poisson(3, rows)),
    "labels and an age": with_column(labels, "age", lambda random, rows: random.integers(18, 90, rows)),
    "rounded scores and an amount": with_column(
        scored(lambda p: p.round(1)), "amount", lambda random, rows: random.integers(1, 900, rows)
    ),
    "two models, each on its own cases": partial(two_models, paired=False),
    "logits of a rare class": scored(logit, rate=0.05, gap=1),
    "negative distances": scored(lambda p: -0.7 + 0.3 * p),
    "prices": quantity,
    "prices to the cent": partial(
        quantity, level=3, true=lambda x: np.exp(x).round(2), said=lambda x: np.exp(x).round(2)
    ),
    "prices that end in 99": partial(quantity, level=6.2, true=lambda x: np.exp(x).round(-2) - 1),
    "a long tail": partial(quantity, level=1, spread=1, noise=1.5),
    "logarithms on both sides": partial(quantity, true=same, said=same),
    "temperatures": partial(quantity, level=8, spread=4, noise=2, true=np.round, said=same),
    "returns, predicted faintly": partial(quantity, level=0, spread=0.001, noise=0.02, true=same, said=same),
    "predictions at half the level": partial(quantity, level=1, said=lambda x: np.exp(x) / 2),
    "claims": partial(claims, said=lambda risk: 3400 * risk),
    "claims, predicted near their median": partial(claims, said=lambda risk: 10 * risk),
}
FAULTS = {
    "a table of counts": ("counts", partial(summary, name="n")),
    "the same, under another name": ("counts", partial(summary, name="patients")),
    "counts by score": ("counts", lambda random, rows: summary_by(random, rows, "people", "y_score")),
    "counts by site": ("counts", lambda random, rows: summary_by(random, rows, "n_people", "y_pred", "site")),
    "two models in one column": ("unpaired_models", partial(two_models, paired=True)),
    "logarithms of probabilities": ("log_probabilities", scored(np.log)),
    "9 in a truth of 0 and 1": ("marker", marked(partial(labels, number=2), "y_true", 9, 0.05)),
    "truth from 1, predictions from 0": ("shifted", changed(labels, "y_true", lambda y, _: y + 1)),
    "an outlier detector": ("refusal", changed(partial(labels, number=2), "y_pred", lambda y, _: 1 - 2 * y)),
    "-100 in the truth": ("marker", marked(labels, "y_true", -100, 0.2)),
    "-1 among the predicted labels": ("marker", marked(labels, "y_pred", -1, 0.01)),
    "a word among class codes": ("refusal", marked(labels, "y_true", "about 2", 0)),
    "-999 among prices": ("marker", marked(partial(quantity, level=5), "y_true", -999, 0.02)),
    "one -1 among probabilities": ("refusal", marked(binary, "y_score", -1, 0)),
    "confidence beside a label": ("confidence", confident),
    "labels as scores": ("only_0_and_1", scored(lambda p: (p > 0.3) * 1.0)),
    "the other class's probability": ("contradiction", partial(labelled, rate=0.5, change=lambda p: 1 - p)),
    "class columns reversed": ("contradiction", partial(swapped, order=[4, 3, 2, 1, 0])),
    "two of five class columns swapped": ("contradiction", partial(swapped, order=[1, 0, 2, 3, 4])),
    "logarithms of prices": ("logarithms", partial(quantity, said=same)),
    "logarithms of small amounts": (
        "logarithms",
        partial(quantity, level=2.5, spread=1, noise=0.5, said=same),
    ),
    "a logarithmic truth": ("true_logarithms", partial(quantity, true=same)),
    "predictions in thousands": ("other_scale", partial(quantity, said=lambda x: np.exp(x) / 1000)),
}


def raised(columns, path, cut=0):
    """The file has no last line end, as if written by hand, and loses `cut` more characters."""
    path.write_text(pl.DataFrame(columns).write_csv()[: -1 - cut])
    try:
        with open_dataset(path, parse_options({})) as dataset:
            source, read_as_confidence = dataset.source, dataset.recipe.confident
    except InputError as error:
        return {"refusal": str(error)}
    found = {doubt.kind: doubt for doubt in source.doubts}
    found |= {"contradiction": True} if any(source.contradictions.values()) else {}
    return found | ({"confidence": "read as that"} if read_as_confidence else {})


def rates(name, draw, rows, draws, cut=lambda random: 0):
    random, counted = np.random.default_rng([zlib.crc32(name.encode()), rows]), Counter()
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(draws):
            counted.update(raised(draw(random, rows), Path(folder, "rows.csv"), cut(random)).keys())
    return counted


def main(draws):
    print(f"## Clean data: {len(CLEAN)} shapes, {draws} draws of each size\n")
    total = Counter()
    for name, draw in CLEAN.items():
        for rows in SIZES:
            if counted := rates(name, draw, rows, draws):
                print(f"{name}, {rows:,} rows: {dict(counted)}", flush=True)
                total += counted
    print(
        f"\nOf {len(CLEAN) * len(SIZES) * draws:,} files: {dict(total)}\n\n## Faults found, at {SIZES} rows\n"
    )
    cuts = {
        "cut in the last line, full digits": ("cut_off", quantity, lambda random: random.integers(1, 30)),
        "cut in the last line, to the cent": (
            "cut_off",
            CLEAN["prices to the cent"],
            lambda random: random.integers(1, 10),
        ),
    }
    for name, (kind, draw, *cut) in (FAULTS | cuts).items():
        found = (rates(name, draw, rows, draws, *cut)[kind] / draws for rows in SIZES)
        print(f"| {name} | {' | '.join(f'{share:.0%}' for share in found)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else DRAWS)
