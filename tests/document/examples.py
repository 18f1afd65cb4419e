"""Results that documents are tested on, and ways to read the documents back."""

import datetime
import io
from functools import cache

import numpy as np
import pypdf

import reportgen
from reportgen.document import documents
from reportgen.nightly.history import Entry
from reportgen.nightly.measure import Tonight, apply_history
from reportgen.nightly.run import Past, Run
from reportgen.nightly.show.index import IndexEntry
from reportgen.runner.chronicles import chronicle_of
from tests.arrays import result_of, rows_of

DATE = datetime.date(2026, 1, 1)
EVERY_GOAL = {
    "min_recall": 0.8,
    "min_precision": 0.3,
    "max_fpr": 0.01,
    "min_accuracy": 0.95,
    "capacity": 200,
    "cost_fp": 1,
    "cost_fn": 20,
    "prevalence": 0.001,
}


def evaluate(data, **options):
    return reportgen.evaluate(data, **{"as_of": DATE} | options)


def scored(seed=0, rows=4000, prevalence=0.03, gap=2.0):
    """Calibrated scores; a gap of 2 is a ROC AUC of 0.92."""
    random = np.random.default_rng(seed)
    truth = (random.random(rows) < prevalence).astype(int)
    odds = np.log(prevalence / (1 - prevalence)) + gap * (random.normal(size=rows) + gap * truth) - gap**2 / 2
    return {"y_true": truth, "y_score": 1 / (1 + np.exp(-odds))}


def counted(tp, fn, fp, tn, **options):
    data = {"y_true": [1] * (tp + fn) + [0] * (fp + tn), "y_pred": [1] * tp + [0] * fn + [1] * fp + [0] * tn}
    return evaluate(data, **options)


@cache
def rare_event():
    return evaluate(scored(), unit="payments", class_names={"1": "fraud", "0": "genuine"})


@cache
def compared(**options):
    """The challenger is better, except in APAC."""
    data, random = scored(rows=12_000, prevalence=0.1), np.random.default_rng(1)
    regions = random.choice(["APAC", "EU", "LATAM", "MEA", "US"], 12_000)
    odds, noise = np.log(data["y_score"] / (1 - data["y_score"])), random.normal(size=12_000)
    old, new = (1 / (1 + np.exp(-odds - noise * size)) for size in (2.5, np.where(regions == "APAC", 5, 0)))
    days = [DATE + datetime.timedelta(int(day)) for day in random.integers(0, 120, 12_000)]
    columns = data | {"old": old, "new": new, "region": regions, "day": days}
    return evaluate(columns, score=["champion=old", "challenger=new"], slice=["region", "day"], **options)


def multiclass(labels, rows=600, **options):
    random, labels = np.random.default_rng(0), np.array(labels)
    truth = np.arange(rows) % len(labels)
    odds = np.exp(random.normal(size=(rows, len(labels))) + 2 * np.eye(len(labels))[truth])
    columns = {f"p_{label}": column for label, column in zip(labels, odds.T / odds.sum(axis=1), strict=True)}
    return evaluate({"y_true": labels[truth], **columns}, probabilities="p_{class}", **options)


def regression(scale=1.0, offset=0.0, **options):
    random = np.random.default_rng(0)
    truth = random.normal(50, 10, 500)
    return evaluate(
        {"y_true": truth * scale, "y_pred": (truth + random.normal(offset, 3, 500)) * scale}, **options
    )


def with_history(result, nights=10):
    """After nights on which the model was as good as `scored` makes it by default."""
    runs = []
    for age in range(nights, 0, -1):
        earlier = result_of(rows_of("binary", *scored(age).values()))
        models = [earlier.models[0].model_copy(update={"name": result.models[0].name})]
        runs.append(
            Run.of(earlier.model_copy(update={"models": models, "date": DATE - datetime.timedelta(age)}))
        )
    return apply_history(Tonight(result, Past(runs=runs)))


def restyled(result, **look):
    return result.model_copy(update={"presentation": result.presentation.model_copy(update=look)})


def html(result, **settings):
    return documents(result, ["html"], **settings).files["report.html"].decode()


def page_texts(pdf):
    return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(io.BytesIO(pdf)).pages]


def index_entry(name, result, error=None, failure=None, **fields):
    """An evaluation whose only run gave this result, or failed."""
    date = result.date if result else DATE
    entry = Entry(name, date, result and Run.of(result), error, None, None, failure)
    return IndexEntry(
        chronicle_of([entry], date), result, [f"{name}/report.html"] if result else [], **fields
    )
