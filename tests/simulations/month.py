"""Replay a simulated month of nightly runs, with a release, late truth, an input that breaks and digests.

python -m tests.simulations.month [FOLDER] [LANGUAGE]
"""

import datetime
import sys
import warnings
from pathlib import Path

import numpy as np
import polars as pl

import reportgen
from reportgen import document
from reportgen.nightly.run import CHANGES
from tests.simulations.nightly import ROWS, binary_scores

NIGHTS, TRUTH_AFTER = 30, 3
STALE_NIGHT, RELEASE_NIGHT, LOST_NIGHT, BAD_NIGHT, BUSY_NIGHT, BREAK_NIGHT = 9, 14, 17, 26, 22, 24
FIRST = datetime.date(2026, 6, 1)
CONFIG = """\
# Simulated. Fraud's labels come three days late, and v2 replaces v1 with the rows of 14 June. From 24 June
# the app sends its amounts in cents. Churn has a stale night, a lost night and a bad one. Demand has a busy
# season, and its last forecast never arrives.
out = "."

[[evaluation]]
name = "fraud"
title = "Simulated: card fraud"
data = "predictions/fraud-{{date}}.parquet"
truth_file = "labels"
id = "id"
truth_after = 3
score = "{model}=y_score"
threshold = {threshold}
features = "*"
slice = "channel"
unit = "transactions"
class_names = {{ 1 = "fraud", 0 = "genuine" }}
gate = ["rows>=10000", "no degraded"]

[[evaluation]]
name = "churn"
title = "Simulated: customer churn"
data = "predictions/churn-{{date}}.parquet"
unit = "customers"
class_names = {{ 1 = "leaves", 0 = "stays" }}
gate = ["no degraded"]

[[evaluation]]
name = "demand"
title = "Simulated: demand forecast"
data = "predictions/demand-{{date}}.parquet"
unit = "orders"
"""
DIGEST = '\n[digest]\nweekday = "tuesday"\n'


def fraud(night):
    """The predictions, and the labels that will come for them. Weekends bring larger amounts."""
    random = np.random.default_rng([1, night])
    channel = random.choice(["app", "shop", "web"], ROWS, p=[0.25, 0.4, 0.35])
    broken = (channel == "app") & (night >= BREAK_NIGHT)
    truth, score = binary_scores(random, ROWS, np.where(broken, 0.6, 0.92))
    ids, weekend = np.arange(ROWS) + night * ROWS, date_of(night).weekday() > 4
    predictions = {
        "id": ids,
        "y_score": score,
        "channel": channel,
        "amount": (random.lognormal(3.5 + 0.2 * weekend, 0.8, ROWS) * np.where(broken, 100, 1)).round(2),
        "account_age": random.integers(0, 120, ROWS),
        "country": random.choice(["DE", "FR", "JP", "US"], ROWS),
        "receipt": [f"R-{number}" for number in ids],
    }
    return pl.DataFrame(predictions), pl.DataFrame({"id": ids, "y_true": truth})


def churn(night):
    random = np.random.default_rng([2, night - (night == STALE_NIGHT)])
    risk = random.beta(0.4, 0.9, 5000)
    score = np.where((night == BAD_NIGHT) & (random.random(5000) < 0.3), random.permutation(risk), risk)
    return pl.DataFrame({"y_true": (random.random(5000) < risk).astype(int), "y_score": score})


def demand(night):
    random = np.random.default_rng([3, night])
    forecast = random.lognormal(4, 0.4, 5000) * (1.3 if night >= BUSY_NIGHT else 1)
    return pl.DataFrame({"y_true": forecast * random.normal(1, 0.12, 5000), "y_pred": forecast})


def date_of(night):
    return FIRST + datetime.timedelta(night - 1)


def write_night(folder, night, digest):
    """A night's labels are those of three nights before. The last night also brings five corrections."""
    tables = {"fraud": fraud(night)[0], "churn": churn(night), "demand": demand(night)}
    for name, table in tables.items():
        if (name, night) not in (("churn", LOST_NIGHT), ("demand", NIGHTS)):
            table.write_parquet(folder / f"predictions/{name}-{date_of(night)}.parquet")
    if night > TRUTH_AFTER:
        labels = fraud(night - TRUTH_AFTER)[1]
        labels.write_parquet(folder / f"labels/{date_of(night)}.parquet")
        if night == NIGHTS:
            disputed = labels.head(5).with_columns(y_true=1 - pl.col("y_true"))
            disputed.write_parquet(folder / f"labels/{date_of(night)}_corrections.parquet")
    released = night - TRUTH_AFTER >= RELEASE_NIGHT
    config = CONFIG.format(model="v2" if released else "v1", threshold=0.25 if released else 0.2)
    (folder / "reportgen.toml").write_text(config + DIGEST if digest else config)


def replay(folder, formats=lambda night: "html,pdf,json", digests_from=1, **options):
    """Each night's batch. Nights without pages, and weeks without a digest, are quicker."""
    for name in ("predictions", "labels"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for night in range(1, NIGHTS + 1):
        write_night(folder, night, night >= digests_from)
        yield reportgen.run(
            folder / "reportgen.toml", as_of=date_of(night), format=formats(night), jobs=1, **options
        )


def changes(batch):
    found = [
        (
            name,
            " ".join(filter(None, (f.code, f.evidence.get("column"), f.evidence.get("early") and "(early)"))),
        )
        for name, result in batch.results.items()
        for f in result.findings
        if f.code in CHANGES
    ]
    fraud = batch.results["fraud"]
    released = any(release.date == fraud.period.last for release in fraud.trend.releases)
    return [
        *[("fraud", "awaiting the truth")] * (not fraud.rows),
        *[("fraud", "release")] * released,
        *found,
        *((name, "failed") for name in batch.errors),
    ]


def main(folder="reports/month", language="en"):
    for batch in replay(Path(folder), language=language):
        print(batch.date, f"exit {batch.status:d} ", ", ".join(map(": ".join, changes(batch))), flush=True)
    summary = document.summary(batch.results["fraud"])
    print(
        "",
        summary.verdict,
        *summary.findings[:3],
        "",
        batch.outcomes[0].paths[0],
        batch.index,
        *batch.digest.paths,
        sep="\n",
    )


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "(demand|churn): ")  # their missing files are part of the story
    main(*sys.argv[1:])
