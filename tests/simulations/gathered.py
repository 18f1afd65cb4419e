"""Files as they are really gathered, for the rules that should notice it and those that should not."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtr

from reportgen.evaluation import evaluate_data
from reportgen.options.validation import parse_options
from tests.simulations.clustered import Design


def evaluated(data, **options):
    return evaluate_data(data, parse_options(options))


def scored(random, rows=2000, rate=0.2, separation=1.8, decimals=15):
    """The scores are true probabilities at the default rate and separation."""
    truth = (random.random(rows) < rate).astype(int)
    score = expit(logit(0.2) + 1.8 * (random.normal(size=rows) + separation * truth - 0.9))
    return {"y_true": truth, "y_score": score.round(decimals)}


def patients(random, count=100, uneven=False):
    """The truth and half of the score's noise belong to the patient."""
    members = Design(count, uneven).members(random)
    truth = (random.random(count) < 0.4).astype(int)[members]
    noise = (random.normal(size=count)[members] + random.normal(size=len(members))) / np.sqrt(2)
    score = expit(logit(0.4) + 1.8 * (noise + 1.8 * truth - 0.9))
    return {"patient_id": members, "y_true": truth, "y_score": score}


def with_ids(random, pool):
    return scored(random) | {"customer_id": random.integers(0, pool, 2000)}


def fanned_out(random, decimals=15):
    copies = random.integers(1, 4, 1000)
    return {
        name: np.repeat(column, copies) for name, column in scored(random, 1000, decimals=decimals).items()
    }


def with_column(random, name, values):
    return scored(random, 500) | {name: random.choice(values, 500)}


def parts(random, rows=1000, **held_out):
    """Twice as many training rows as held-out ones, which may differ from them."""
    train, test = scored(random, 2 * rows), scored(random, rows, **held_out)
    columns = {name: np.r_[train[name], test[name]] for name in train}
    return columns | {"split": np.repeat(["train", "test"], [2 * rows, rows])}


def blanked(data, column, rows):
    return data | {column: np.where(rows, np.nan, data[column])}


def unscored(random, of_positives, of_negatives):
    data = scored(random)
    return blanked(
        data, "y_score", random.random(2000) < np.where(data["y_true"], of_positives, of_negatives)
    )


def whole_patients_lack(random, column, share):
    data = patients(random, uneven=True)
    return blanked(data, column, (random.random(100) < share)[data["patient_id"]])


def labelled(random, chance, rows=5000):
    """`chance` gives each score's chance of getting a truth."""
    data = scored(random, rows)
    return blanked(data, "y_true", random.random(rows) >= chance(data["y_score"]))


def audit(score):
    return np.where(score >= 0.5, 1, 0.1)


class Situation(NamedTuple):
    code: str
    is_there: bool
    title: str
    draw: Callable
    options: dict = {}


_SPLIT, _CLUSTER = {"split": "split"}, {"cluster": "patient_id"}
_DRAWS = {
    ("repeated_rows", False): [
        ("One customer in 20 comes twice", partial(with_ids, pool=20_000)),
        ("No id; scores tie at two decimals", partial(scored, decimals=2)),
    ],
    ("repeated_rows", True): [
        ("Customers have 1.6 rows each", partial(with_ids, pool=2000)),
        ("No id; a join gave each row 1 to 3 times", fanned_out),
        ("The same, with scores at two decimals", partial(fanned_out, decimals=2)),
    ],
    ("training_rows", False): [
        ("`mode` is train, bus or car", partial(with_column, name="mode", values=["train", "bus", "car"])),
    ],
    ("training_rows", True): [
        ("`set` is train or test", partial(with_column, name="set", values=["train", "test"])),
    ],
    ("overfit", False): [("AUC 0.90 in both; 1,000 rows held out", parts, _SPLIT)],
    ("overfit", True): [("AUC falls to 0.84", partial(parts, separation=1.4), _SPLIT)],
    ("split_shift", False): [("20% positives in both; 300 rows held out", partial(parts, rows=300), _SPLIT)],
    ("split_shift", True): [("28% positives in 1,000 held-out rows", partial(parts, rate=0.28), _SPLIT)],
    ("unscored_positives", False): [
        ("10% of 2,000 rows at random", partial(unscored, of_positives=0.1, of_negatives=0.1)),
        (
            "A fifth of 100 uneven patients",
            partial(whole_patients_lack, column="y_score", share=0.2),
            _CLUSTER,
        ),
    ],
    ("unscored_positives", True): [
        ("8% of positives, 1% of negatives", partial(unscored, of_positives=0.08, of_negatives=0.01)),
    ],
    ("selective_truth", False): [
        ("30% of 5,000 rows at random", partial(labelled, chance=lambda score: 0.3)),
        ("Half of 100 uneven patients", partial(whole_patients_lack, column="y_true", share=0.5), _CLUSTER),
    ],
    ("selective_truth", True): [
        ("All alerts and a tenth of the rest", partial(labelled, chance=audit)),
        ("From 30% to 60% as the score rises", partial(labelled, chance=lambda score: 0.3 + 0.3 * score)),
    ],
}
SITUATIONS = [Situation(*kind, *each) for kind, draws in _DRAWS.items() for each in draws]


def fired(situation, draws):
    random = np.random.default_rng(0)
    results = (evaluated(situation.draw(random), **situation.options) for _ in range(draws))
    return np.mean([any(found.code == situation.code for found in result.findings) for result in results])


def reweighted_coverage(draws):
    """With all alerts and a tenth of the rest labelled. A draw without an estimate counts as a miss."""
    random, truth = np.random.default_rng(0), ndtr(0.9 + logit(0.2) / 1.8)
    recalls = (evaluated(labelled(random, audit)).models[0].labelling.recall for _ in range(draws))
    return np.mean([recall is not None and recall.low <= truth <= recall.high for recall in recalls])
