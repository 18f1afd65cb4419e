"""`make simulate`: the table of docs/rates.md. `python -m tests.simulations.segments 20 noise` is quicker.

Each situation gives its columns, its options, and the rows on which the model is truly weak, if any.
"""

import sys
import zlib
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from scipy.special import expit, logit, softmax

import reportgen
from docs.generate import table

ROWS = 20_000
TWO = {"score": ["old", "new"]}


def inputs(random, rows):
    words = {
        "region": ["north", "south", "east", "west"],
        "plan": ["free", "basic", "plus"],
        "shop": list("abcdef"),
    }
    income = np.where(random.random(rows) < 0.06, np.nan, random.lognormal(10, 0.5, rows).round())
    return {name: random.choice(values, rows) for name, values in words.items()} | {
        "age": random.integers(18, 90, rows),
        "calls": random.poisson(1.6, rows),
        "income": income,
        **{f"x{k}": random.normal(size=rows) for k in range(4)},
    }


def six_percent(columns):
    return (columns["region"] == "east") & (columns["age"] >= 73)


def scored(random, truth, gap=1.8, rate=0.05):
    """The true probability where the classes lie 1.8 apart, which is a ROC AUC of 0.9."""
    return expit(1.8 * (random.normal(size=len(truth)) + gap * truth) - 1.62 + logit(rate))


def binary(random, rows, gap=1.8, rate=0.05):
    truth = (random.random(rows) < rate).astype(int)
    return {"y_true": truth, "y_score": scored(random, truth, gap, rate)}


def rates_by_shop(columns):
    return np.select([columns["shop"] == shop for shop in "abc"], [0.01, 0.1, 0.25], 0.04)


def odds_from(columns):
    return -2.5 + 1.6 * columns["x0"] + 0.8 * columns["x1"] + 0.4 * (columns["calls"] - 1.6)


def of_customers(random, rows, customers=200):
    """A customer's rows share their features, their base rate and how well the model knows them."""
    who = random.integers(0, customers, rows)
    columns = {name: own[who] for name, own in inputs(random, customers).items()} | {"customer": who}
    return columns, random.normal(1.8, 0.8, customers)[who], expit(random.normal(-2.2, 0.8, customers))[who]


def classes(random, columns, gap):
    mix = np.where((columns["plan"] == "free")[:, np.newaxis], [0.6, 0.2, 0.1, 0.1], 0.25)
    truth = (random.random((len(mix), 1)) > mix.cumsum(axis=1)[:, :-1]).sum(axis=1)
    evidence = random.normal(size=mix.shape) + np.reshape(gap, (-1, 1)) * np.eye(4)[truth]
    shares = softmax(1.5 * evidence + np.log(mix), axis=1)
    return {"y_true": truth} | {f"p_{label}": shares[:, label] for label in range(4)}


def findable(columns):
    return reportgen.evaluate(columns, features="plan").segment_search.findable["model"]


def in_the_east(columns, share):
    return (columns["region"] == "east") & (
        columns["x2"] >= np.quantile(columns["x2"], max(1 - 4 * share, 0))
    )


def nothing_differs(random, rows=ROWS):
    return inputs(random, rows) | binary(random, rows, rate=0.05 if rows > 5000 else 0.2), {}, None


def nothing_differs_in_1000_rows(random):
    return nothing_differs(random, 1000)


def base_rates_differ(random, rows=ROWS):
    columns = inputs(random, rows)
    return columns | binary(random, rows, rate=rates_by_shop(columns)), {}, None


def base_rates_differ_unknown_to_the_model(random, rows=ROWS):
    columns = inputs(random, rows)
    truth = (random.random(rows) < rates_by_shop(columns)).astype(int)
    return columns | {"y_true": truth, "y_score": scored(random, truth)}, {}, None


def the_features_make_a_true_probability(random, rows=ROWS):
    columns = inputs(random, rows)
    chance = expit(odds_from(columns))
    return columns | {"y_true": (random.random(rows) < chance).astype(int), "y_score": chance}, {}, None


def labels_and_two_categories_only(random, rows=ROWS):
    columns = {name: own for name, own in inputs(random, rows).items() if name in ("region", "shop")}
    truth = random.random(rows) < 2 * rates_by_shop(columns)
    return columns | {"y_true": truth, "y_pred": truth ^ (random.random(rows) < 0.1)}, {}, None


def rows_are_clustered(random, rows=ROWS):
    columns, gap, rate = of_customers(random, rows)
    return columns | binary(random, rows, gap, rate), {"cluster": "customer"}, None


def rows_are_clustered_and_nobody_says_so(random, rows=ROWS):
    return rows_are_clustered(random, rows)[0], {}, None


def rows_were_copied_by_a_join(random, rows=ROWS):
    columns = inputs(random, rows // 10) | binary(random, rows // 10, rate=0.2)
    return {name: own.repeat(10) for name, own in columns.items()}, {}, None


def rows_are_weighted(random, rows=ROWS):
    columns = inputs(random, rows) | binary(random, rows) | {"w": random.lognormal(0, 1, rows)}
    return columns, {"weight": "w"}, None


def the_mix_of_four_classes_differs(random, rows=ROWS):
    columns = inputs(random, rows)
    return columns | classes(random, columns, 1.5), {}, None


def errors_grow_with_the_values(random, rows=ROWS):
    columns = inputs(random, rows)
    expected = np.exp(4 + 0.6 * columns["x0"] + 0.5 * (columns["plan"] == "plus"))
    return columns | {"y_true": expected * random.lognormal(-0.125, 0.5, rows), "y_pred": expected}, {}, None


def the_challenger_is_worse_everywhere(random, rows=ROWS):
    truth = (random.random(rows) < 0.05).astype(int)
    models = {"old": scored(random, truth), "new": scored(random, truth, 1.3)}
    return inputs(random, rows) | {"y_true": truth} | models, TWO, None


def noise_on_6_percent(random, rows=ROWS):
    columns = inputs(random, rows)
    weak = six_percent(columns)
    return columns | binary(random, rows, np.where(weak, 0, 1.8)), {}, weak


def noise_on_the_share_called_findable(random, rows=ROWS):
    columns = inputs(random, rows)
    weak = in_the_east(columns, findable(columns | binary(random, rows)))
    return columns | binary(random, rows, np.where(weak, 0, 1.8)), {}, weak


def it_only_guesses_where_a_value_is_missing(random, rows=ROWS):
    columns = inputs(random, rows) | binary(random, rows)
    weak = np.isnan(columns["income"])
    return columns | {"y_score": np.where(weak, 0.05, columns["y_score"])}, {}, weak


def it_lacks_an_interaction(random, rows=3000):
    columns = inputs(random, rows)
    weak, chance = (columns["calls"] >= 4) & (columns["x0"] < 0), expit(odds_from(columns))
    truth = random.random(rows) < np.where(weak, 0.87, chance)
    return columns | {"y_true": truth.astype(int), "y_score": chance}, {}, weak


def noise_on_a_quarter_of_the_clusters(random, rows=ROWS):
    columns, gap, rate = of_customers(random, rows)
    weak = columns["region"] == "east"
    return columns | binary(random, rows, np.where(weak, 0, gap), rate), {"cluster": "customer"}, weak


def noise_on_6_percent_of_four_classes(random, rows=ROWS):
    columns = inputs(random, rows)
    weak = six_percent(columns)
    return columns | classes(random, columns, np.where(weak, 0, 1.5)), {}, weak


def twice_the_error_on_6_percent(random, rows=ROWS):
    columns = inputs(random, rows)
    weak, expected = six_percent(columns), 100 + 20 * columns["x0"]
    truth = expected + random.standard_t(5, rows) * np.where(weak, 10, 5)
    return columns | {"y_true": truth, "y_pred": expected}, {}, weak


def half_as_much_error_again_on_the_share_called_findable(random, rows=2000):
    columns = inputs(random, rows)
    expected, errors = 100 + 20 * columns["x0"], random.normal(0, 5, rows)
    share = findable(columns | {"y_true": expected + random.normal(0, 5, rows), "y_pred": expected})
    weak = in_the_east(columns, share)
    return columns | {"y_true": expected + errors * np.where(weak, 1.5, 1), "y_pred": expected}, {}, weak


def a_better_challenger_is_noise_on_6_percent(random, rows=ROWS):
    columns, truth = inputs(random, rows), (random.random(rows) < 0.05).astype(int)
    weak = six_percent(columns)
    models = {"old": scored(random, truth, 1.4), "new": scored(random, truth, np.where(weak, 0, 2))}
    return columns | {"y_true": truth} | models, TWO, weak


SITUATIONS = (
    *(
        nothing_differs,
        nothing_differs_in_1000_rows,
        base_rates_differ,
        base_rates_differ_unknown_to_the_model,
    ),
    *(the_features_make_a_true_probability, labels_and_two_categories_only, rows_are_clustered),
    *(rows_are_clustered_and_nobody_says_so, rows_were_copied_by_a_join),
    *(rows_are_weighted, the_mix_of_four_classes_differs, errors_grow_with_the_values),
    *(the_challenger_is_worse_everywhere, noise_on_6_percent, noise_on_the_share_called_findable),
    *(it_only_guesses_where_a_value_is_missing, it_lacks_an_interaction, noise_on_a_quarter_of_the_clusters),
    *(noise_on_6_percent_of_four_classes, twice_the_error_on_6_percent),
    *(half_as_much_error_again_on_the_share_called_findable, a_better_challenger_is_noise_on_6_percent),
)


def rows_of(segment, columns):
    """As a reader would filter the file."""
    rows = True
    for condition in segment.model_dump()["conditions"]:
        values = np.asarray(columns[condition["column"]])
        if "values" in condition:
            rows &= np.isin(values, np.array(condition["values"]).astype(values.dtype))
        elif "missing" in condition:
            rows &= np.isnan(values)
        else:
            rows &= values >= (-np.inf if condition["low"] is None else condition["low"])
            rows &= values < (np.inf if condition["high"] is None else condition["high"])
    return rows


def outcome(situation, random):
    """Whether a false segment is shown, and whether the true one is. A true one shares half its rows."""
    columns, options, weak = situation(random)
    models = reportgen.evaluate(columns, features="*", **options).models
    shown = [(segment, rows_of(segment, columns)) for model in models for segment in model.segments]
    if weak is None:
        return bool(shown), None
    is_false = any(weak[rows].mean() <= weak.mean() for _, rows in shown)
    wanted = [rows for segment, rows in shown if len(models) == 1 or segment.reference]
    return is_false, any(min(weak[rows].mean(), rows[weak].mean()) >= 0.5 for rows in wanted)


def rates(situation, draws):
    random = np.random.default_rng(zlib.crc32(situation.__name__.encode()))
    false, found = zip(*(outcome(situation, random) for _ in range(draws)), strict=True)
    name = situation.__name__.replace("_percent", "%").replace("_", " ").capitalize()
    return [name, f"{sum(false)} of {draws}", "" if None in found else f"{sum(found)} of {draws}"]


if __name__ == "__main__":
    draws, word = int(sys.argv[1]) if sys.argv[1:] else 100, "".join(sys.argv[2:])
    chosen = [situation for situation in SITUATIONS if word in situation.__name__]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        lines = list(pool.map(rates, chosen, [draws] * len(chosen)))
    print(table(["Situation", "A false segment", "Found"], lines))
