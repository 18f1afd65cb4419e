"""Random evaluations: every task, with the options in any combination."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import expit, softmax

from reportgen import evaluate

AIMS = {
    "min_recall": [0.3, 0.9],
    "min_precision": [0.2, 0.9],
    "max_fpr": [0.01, 0.2],
    "capacity": [5, 100],
    "prevalence": [0.01, 0.3],
    "volume": ["500/day", "2000000/year"],
    "threshold": [0.1, 0.9],
    "priority": ["recall", "precision"],
    "decide_on": ["f1", "brier", "balanced_accuracy", "average_precision"],
    "appendix": ["credit"],
}


@dataclass(frozen=True)
class World:
    data: dict
    options: dict

    @property
    def rows(self):
        return len(next(iter(self.data.values())))

    @property
    def models(self):
        """The option that names them."""
        return next(
            name for name in ("score", "prediction", "probabilities", "grade") if name in self.options
        )

    def taking(self, rows):
        return replace(self, data={name: values[rows] for name, values in self.data.items()})

    def changed(self, data=(), **options):
        """An option of None is taken away."""
        kept = {name: value for name, value in (self.options | options).items() if value is not None}
        return World(self.data | dict(data), kept)

    def result(self, data=None):
        return evaluate(self.data if data is None else data, name="m", as_of="2026-01-01", **self.options)


def pick(random, choices):
    return choices[random.integers(len(choices))]


def named(columns):
    return {f"m{index}": column for index, column in enumerate(columns)}


def binary(random, rows, skills):
    truth = (random.random(rows) < pick(random, [0.02, 0.1, 0.5, 0.9])).astype(int)
    truth[:2] = 0, 1
    scores = named(
        expit(random.normal(size=rows) + skill * truth + pick(random, [-4, -1, 0])) for skill in skills
    )
    options = {name: pick(random, values) for name, values in AIMS.items() if random.random() < 0.2}
    if random.random() < 0.4:
        options |= {"cost_fp": 1, "cost_fn": pick(random, [1, 5, 20])}
    return World({"y_true": truth, **scores}, options | {"score": list(scores)})


def multiclass(random, rows, skills):
    truth = random.choice(3, rows, p=pick(random, [[1 / 3] * 3, [0.9, 0.07, 0.03]]))
    truth[:3] = range(3)
    odds = [
        random.normal(size=(rows, 3)) + s * np.eye(3)[truth] + [pick(random, [0, 0, 12]), 0, 0]
        for s in skills
    ]
    task = {"task": pick(random, ["multiclass", "ordinal"])}
    if random.random() < 0.5:
        labels = named(each.argmax(axis=1) for each in odds)
        return World({"y_true": truth, **labels}, task | {"prediction": list(labels)})
    columns = {f"m{i}_{c}": softmax(each, axis=1)[:, c] for i, each in enumerate(odds) for c in range(3)}
    patterns = [f"m{index}=m{index}_{{class}}" for index in range(len(odds))]
    return World({"y_true": truth, **columns}, task | {"probabilities": patterns})


def regression(random, rows, skills):
    truth = random.normal(50, 10, rows)
    errors = (random.normal(pick(random, [0, 0, 4, -4]), 20 / (1 + skill**2), rows) for skill in skills)
    numbers = named(truth + error for error in errors)
    costs = (
        {"cost_over": 1, "cost_under": 4} if truth[0] > 55 else {}
    )  # a further draw would move every world
    return World({"y_true": truth, **numbers}, {"prediction": list(numbers), "task": "regression"} | costs)


def forecast(random, rows, skills):
    series = pick(random, [1, 2])
    days = (np.datetime64("2020-01-01") + np.arange(rows) // series).astype(str)
    columns = {"day": days, "shop": np.arange(rows) % series}
    return regression(random, rows, skills).changed(columns, time="day", series="shop")


def graded(random, rows, skills):
    ease, mark = random.normal(size=rows), pick(random, [lambda x: (x > 0).astype(int), lambda x: x.round(1)])
    marks = named(mark(ease + random.normal(size=rows) + skill / 2) for skill in skills)
    return World(marks, {"grade": list(marks), "better": pick(random, ["higher", "lower"])})


@cache
def world_of(seed):
    random = np.random.default_rng(seed)
    rows, models = pick(random, [4, 30, 300, 300, 3000]), pick(random, [1, 1, 2, 2, 3])
    skills = [pick(random, [-1.5, 0, 1, 1, 2.5, 9]) for _ in range(models)]
    task = pick(
        random, [binary, binary, binary, binary, multiclass, multiclass, regression, forecast, graded]
    )
    world = task(random, rows, skills)
    columns = {
        "slice": random.choice(list("abc"), rows),
        "protected": random.choice(["f", "m"], rows),
        "weight": random.lognormal(size=rows),
        "cluster": random.permutation(rows) // 3,
        "split": np.where(np.arange(rows) < max(4, 0.7 * rows), "test", "train"),
        "features": random.normal(size=rows).round(2),
    }
    for option, values in columns.items():
        if random.random() < 0.2:
            world = world.changed({f"{option}_column": values}, **{option: f"{option}_column"})
    return world.changed(gate=["rows>=1", *(["better"] if models > 1 else [])])


@cache
def result_in(seed):
    return world_of(seed).result()


def leaves(node, place=""):
    """Each value of a result's dict, by its path."""
    if isinstance(node, dict | list) and node:
        pairs = node.items() if isinstance(node, dict) else enumerate(node)
        return {path: leaf for key, child in pairs for path, leaf in leaves(child, f"{place}/{key}").items()}
    return {place: node}


def differences(first, second, *ignored):
    """The paths at which two results differ by more than rounding."""
    ours, theirs = leaves(first.to_dict()), leaves(second.to_dict())

    def same(one, other):
        both_numbers = isinstance(one, int | float) and isinstance(other, int | float)
        return np.isclose(one, other, rtol=1e-6, atol=1e-9) if both_numbers else one == other

    return [
        path
        for path in ours | theirs
        if not any(word in path for word in ignored)
        and not same(ours.get(path, "absent"), theirs.get(path, "absent"))
    ]
