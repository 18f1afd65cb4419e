"""`make simulate`: the tables of docs/rates.md."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np

import reportgen
from docs.generate import table
from tests.arrays import codes

Z90 = 1.6449
"""Holds 90% of standard normal errors."""


def week_long(random, days, series=1):
    """Standard normal errors, each the sum of the last seven days' shocks. Series share half the variance."""
    shocks = random.normal(size=(series, days + 6)) + random.normal(size=days + 6)
    return np.lib.stride_tricks.sliding_window_view(shocks, 7, axis=1).sum(axis=2) / 14**0.5


def fading(random, days, series=1):
    """Standard normal errors of which 85% is left the next day, and a third after a week."""
    shocks = random.normal(size=(series, days + 60)) + random.normal(size=days + 60)
    weights = 0.85 ** np.arange(60, -1, -1)
    windows = np.lib.stride_tricks.sliding_window_view(shocks, 61, axis=1)
    return windows @ weights / (2 * weights @ weights) ** 0.5


def independent(random, days, series=1):
    return random.normal(size=(series, days))


def evaluated(truth, columns, timed=True, dated=True, **options):
    """Arrays have a line for each series. The rows may have dates that no option names."""
    series, days = truth.shape
    data = {"y_true": truth.ravel()} | {name: values.ravel() for name, values in columns.items()}
    if dated:
        dates = (np.datetime64("2025-01-01") + np.arange(days)).astype(str)
        data |= {"date": np.tile(dates, series), "shop": np.repeat(np.arange(series), days)}
    if timed:
        options |= {"time": "date", "series": "shop"}
    return reportgen.evaluate(data, task="regression", **options)


def verdict(random, days, errors=week_long, series=1, ratio=1.0, **options):
    truth = 100 + 2 * random.normal(size=(series, days)).cumsum(axis=1)
    old, new = (truth + size * errors(random, days, series) for size in (1, ratio))
    result = evaluated(truth, {"old": old, "new": new}, prediction=["old", "new"], **options)
    return result.decisions[0].outcome in (("better", "worse") if ratio == 1 else ("better",))


def backtest(random, days, step=7, series=1, ratio=1.0):
    """Forecasts of a week. Each window's errors add up day by day, and windows share their days' shocks."""
    cutoffs, ahead = np.arange(0, days - 7, step)[:, None], np.arange(1, 8)
    walks = 100 + random.normal(size=(3, series, days)).cumsum(axis=2)
    truth = walks[0][:, cutoffs + ahead]
    old, new = (walk[:, cutoffs + ahead] - walk[:, cutoffs] for walk in walks[1:])
    columns = {"y": truth, "old": truth + old, "new": truth + ratio * new, "ds": cutoffs + ahead}
    columns |= {"cutoff": cutoffs, "unique_id": np.arange(series)[:, None, None]}
    result = reportgen.evaluate(
        {name: np.broadcast_to(own, truth.shape).ravel() for name, own in columns.items()}
    )
    return result.decisions[0].outcome in (("better", "worse") if ratio == 1 else ("better",))


def on_holidays(random, days, ratio):
    """On one day in 30, the errors of the model and of a baseline of one's own are eight times as large."""
    truth, size = 100 * random.normal(size=(1, days)), np.where(random.random(days) < 1 / 30, 8, 1)
    ours, theirs = size * random.normal(size=(2, 1, days))
    result = evaluated(truth, {"y_pred": truth + ratio * ours, "plan": truth + theirs}, baseline="plan")
    return result.models[0].beats_baseline


def against_noise(random, days, known):
    """Ten series of noise about one level. The model knows this share of its variance, and adds a little."""
    signal, rest, own = random.normal(size=(3, 10, days))
    truth = known**0.5 * signal + (1 - known) ** 0.5 * rest
    return evaluated(truth, {"y_pred": known**0.5 * signal + 0.1 * own}).models[0].beats_baseline


def across_series(random, days, ratio):
    """The challenger is far better in one large series. In 19 small ones its errors are `ratio` as large."""
    size, ratios = np.r_[100, np.ones(19)][:, None], np.r_[0.3, np.full(19, ratio)][:, None]
    truth = size * (100 + random.normal(size=(20, days)).cumsum(axis=1))
    old, new = (truth + size * each * independent(random, days, 20) for each in (1, ratios))
    result = evaluated(truth, {"old": old, "new": new}, prediction=["old", "new"])
    return (
        result.decisions[0].outcome == "trade_off" if ratio == 1 else "loses_across_series" in codes(result)
    )


def range_holds(random, days):
    truth = 100 + random.normal(size=(1, days)).cumsum(axis=1)
    return evaluated(truth, {"y_pred": truth + week_long(random, days)}).models[0].metrics["rmse"].holds(1)


def against_last_value(random, days, ratio, claim, errors=week_long):
    """The last value's errors are standard normal, and the model's last a week."""
    truth = 100 + random.normal(size=(1, days)).cumsum(axis=1)
    result = evaluated(truth, {"y_pred": truth + ratio * errors(random, days)})
    return "loses_to_baseline" in codes(result) if claim == "loses" else result.models[0].beats_baseline


def loses_in_series(random, days, ratio):
    """One large series in which the model wins, and 30 small ones."""
    size, ratios = np.r_[100, np.ones(30)][:, None], np.r_[0.3, np.full(30, ratio)][:, None]
    truth = size * (100 + random.normal(size=(31, days)).cumsum(axis=1))
    errors = np.vstack([week_long(random, days) for _ in size])
    return "loses_to_baseline" in codes(evaluated(truth, {"y_pred": truth + size * ratios * errors}))


def narrow(random, days, reach, timed=True, series=1, in_one=None):
    """`in_one` is the reach in one of four slices."""
    predicted = 100 + 3 * random.normal(size=(series, days)).cumsum(axis=1)
    errors = week_long(random, days, series) if timed else random.normal(size=(series, days))
    group = random.integers(4, size=(series, days))
    reach = np.where(group, reach, in_one or reach)
    columns = {"y_pred": predicted, "low": predicted - reach, "high": predicted + reach, "group": group}
    options = {"interval": "low,high", "level": 0.9, "slice": "group" if in_one else None}
    return "narrow_intervals" in codes(evaluated(predicted + errors, columns, timed, timed, **options))


def priced(random, days, known):
    """Too little costs nine times too much. The model gives the right quantile for what it knows."""
    signal, rest, own = random.normal(size=(3, 1, days))
    truth = known**0.5 * signal + (1 - known) ** 0.5 * rest
    quantile = known**0.5 * signal + 1.2816 * (1 - known) ** 0.5 + 0.01 * own
    result = evaluated(truth, {"y_pred": quantile}, timed=False, dated=False, cost_over=1, cost_under=9)
    return (
        result.models[0].beats_baseline
        if known
        else result.models[0].beats_baseline or "biased_predictions" in codes(result)
    )


NOTHING_TO_FIND = {
    "A verdict": verdict,
    "A verdict, errors that fade by 15% a day": partial(verdict, errors=fading),
    "A verdict, five series": partial(verdict, series=5),
    "A verdict, dates without `--time`": partial(verdict, timed=False),
    "The same, errors that fade": partial(verdict, errors=fading, timed=False),
    "A verdict, back-test of weeks": backtest,
    "The same, overlapping, five series": partial(backtest, step=2, series=5),
    "RMSE's range misses the truth": lambda random, days: not range_holds(random, days),
    "Beats a last value that is as good": partial(against_last_value, ratio=1, claim="beats"),
    "The same, errors that fade by 15% a day": partial(
        against_last_value, ratio=1, claim="beats", errors=fading
    ),
    "Beats a baseline that is as good, with holidays": partial(on_holidays, ratio=1),
    "Noise beats the simple rules": partial(against_noise, known=0),
    "With costs, the right constant has skill or a bias": partial(priced, known=0),
    "`loses_to_baseline`, as good": partial(against_last_value, ratio=1, claim="loses"),
    "`loses_to_baseline`, as good in 30 of 31 series": partial(loses_in_series, ratio=1),
    "`loses_across_series`, as good in 19 of 20": partial(across_series, ratio=1),
    "`narrow_intervals`, four slices": partial(narrow, reach=Z90, in_one=Z90),
    "The same, independent rows": partial(narrow, reach=Z90, in_one=Z90, timed=False),
}
SOMETHING_TO_FIND = {
    "A verdict for 30% less error": partial(verdict, ratio=0.7),
    "The same, back-test of weeks": partial(backtest, ratio=0.7),
    "The same, independent errors, no dates": partial(
        verdict, errors=independent, ratio=0.7, timed=False, dated=False
    ),
    "The same, with dates but no `--time`": partial(verdict, errors=independent, ratio=0.7, timed=False),
    "Beats the last value, with 30% less error": partial(against_last_value, ratio=0.7, claim="beats"),
    "Beats a baseline by as much, with holidays": partial(on_holidays, ratio=0.7),
    "Beats the simple rules, explaining 20% of noise": partial(against_noise, known=0.2),
    "With costs, a model that explains half has skill": partial(priced, known=0.5),
    "`loses_to_baseline`, twice the error": partial(against_last_value, ratio=2, claim="loses"),
    "`loses_to_baseline`, 30% more in 30 of 31 series": partial(loses_in_series, ratio=1.3),
    "`loses_across_series`, 20% more in 19 of 20": partial(across_series, ratio=1.2),
    "`narrow_intervals`, 77% for 90%": partial(narrow, reach=1.2),
    "The same, independent rows": partial(narrow, reach=1.2, timed=False),
    "The same, in one of four slices": partial(narrow, reach=Z90, in_one=1.2, timed=False),
}
TABLES = {"With nothing to find": (NOTHING_TO_FIND, 200), "With something to find": (SOMETHING_TO_FIND, 50)}
DAYS = (28, 90, 365)


def rate(title, name, days):
    (plays, draws), random = TABLES[title], np.random.default_rng(days)
    return sum(plays[name](random, days) for _ in range(draws)) / draws


if __name__ == "__main__":
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for title, (names, draws) in TABLES.items():
            rates = {name: [pool.submit(rate, title, name, days) for days in DAYS] for name in names}
            lines = [[name, *(f"{each.result():.1%}" for each in own)] for name, own in rates.items()]
            print(
                table([f"{title} ({draws} draws)", *(f"{days:,} days" for days in DAYS)], lines), flush=True
            )
