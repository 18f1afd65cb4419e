"""Scores and features against their usual nights."""

import datetime

import numpy as np
import pytest

from reportgen import document
from reportgen.nightly.measure.profile import ProfileSums
from reportgen.tallies.rows import Categories
from tests.simulations.nightly import SMALL, START, judged, pool

ROWS = 4000


def watch(columns_of, nights):
    """Each night's Result. `columns_of(random, night)` gives the features, and perhaps a "score"."""
    profiles = []
    for night in range(nights):
        columns = columns_of(np.random.default_rng(night), night)
        scores = {"m0": {"score": columns.pop("score")}} if "score" in columns else {}
        sums = ProfileSums.of(ROWS, scores, columns, None, None)
        profiles.append(sums.profile(START + datetime.timedelta(night), {}))
    return list(judged(pool(SMALL, 1) * nights, profiles=profiles))


def shifts(result):
    return [finding.typed for finding in result.findings if finding.code.endswith("_shift")]


def alarms(results):
    return [night for night, result in enumerate(results) if shifts(result)]


def words(random, names, shares):
    return Categories(random.choice(len(names), ROWS, p=shares), tuple(names))


def numbers(random):
    return random.lognormal(10, 0.5, ROWS)


@pytest.mark.parametrize(
    ("usual", "tonight", "move", "share"),
    [
        (numbers, lambda r: numbers(r) * np.where(r.random(ROWS) < 0.1, 100, 1), "above", 0.11),
        (numbers, lambda r: np.where(r.random(ROWS) < 0.2, 0, numbers(r)), "below", 0.21),
        (numbers, lambda r: np.where(r.random(ROWS) < 0.05, np.nan, numbers(r)), "missing", 0.05),
        (numbers, lambda r: np.full(ROWS, np.nan), "missing", 1),
        (numbers, lambda r: words(r, "ab", [0.5, 0.5]), "kind", 1),
        (lambda r: 1.0 * (r.random(ROWS) < 0.3), lambda r: 1.0 * (r.random(ROWS) < 0.5), "above", 0.5),
        (lambda r: np.full(ROWS, 7.0), lambda r: np.full(ROWS, 6.0), "below", 1),
        (lambda r: r.normal(2e9, 1, ROWS), lambda r: r.normal(2e9 + 9, 1, ROWS), "above", 1),
        (
            lambda r: words(r, "ab", [0.5, 0.5]),
            lambda r: words(r, "abc", [0.5, 0.47, 0.03]),
            "new_categories",
            0.03,
        ),
        (lambda r: words(r, "abc", [0.5, 0.4, 0.1]), lambda r: words(r, "ab", [0.55, 0.45]), "category", 0),
    ],
)
def test_the_input_that_moved_is_named_with_how_it_moved(usual, tonight, move, share):
    results = watch(lambda r, n: {"x": (tonight if n == 7 else usual)(r), "steady": r.normal(size=ROWS)}, 8)
    (found,) = shifts(results[-1])
    assert (alarms(results), found.column, found.move) == ([7], "x", move)
    assert found.value == pytest.approx(share, abs=0.025)
    for language in ("en", "ja"):
        assert "x" in document.summary(results[-1], language).findings[0]


def test_several_inputs_are_told_as_one_with_the_largest_move_first():
    def columns(random, night):
        return {
            name: random.normal(size * (night == 7), 1, ROWS)
            for name, size in (("a", 0.5), ("b", 2), ("score", 1))
        }

    result = watch(columns, 8)[-1]
    inputs, scores = document.summary(result).findings
    assert "input “b” has changed" in inputs and "Other inputs that changed: “a”" in inputs
    assert "Its scores have changed" in scores


def test_weekends_are_usual_but_a_tuesday_that_looks_like_one_is_not():
    def columns(random, night):
        weekend = (START + datetime.timedelta(night)).weekday() > 4 or night == 26
        return {"x": random.normal(0.5 * weekend, 1, ROWS)}

    assert alarms(watch(columns, 27)) == [26]


def test_a_gross_weekly_habit_is_learnt_in_a_week():
    assert alarms(watch(lambda r, n: {"x": r.normal(3 * (n % 7 == 5), 1, ROWS)}, 22)) == [5]


def test_what_always_moves_is_no_news():
    def columns(random, night):
        return {
            "wandering": random.normal(random.normal(0, 0.15), 1, ROWS),
            "ageing": random.normal(0.05 * night, 1, ROWS),
            "day": np.full(ROWS, night + 1.0),
            "campaign": words(random, ["none", f"campaign {night}"], [0.8, 0.2]),
            "imputed": np.where(random.random(ROWS) < 0.3, random.normal(0, 0.002), random.normal(size=ROWS)),
        }

    assert alarms(watch(columns, 16)) == []


def test_a_lasting_move_becomes_usual_after_a_week_and_its_undoing_is_no_news():
    assert alarms(watch(lambda r, n: {"x": r.normal(2 * (8 <= n < 18), 1, ROWS)}, 22)) == list(range(8, 15))


def test_finding_nothing_in_the_first_week_is_no_pass():
    results = watch(lambda random, _: {"x": numbers(random)}, 8)
    statuses = [check.status for result in results for check in result.checks if check.code == "input_shift"]
    assert statuses == ["skipped"] * 7 + ["passed"]
