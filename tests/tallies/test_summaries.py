import operator
from functools import reduce

import numpy as np
import pytest

from reportgen.nightly.measure.summaries import ColumnSums
from reportgen.tallies.rows import Categories

RANDOM = np.random.default_rng(0)
COLUMNS = {
    "normal": RANDOM.normal(size=100_000),
    "skewed": RANDOM.lognormal(0, 3, 100_000),
    "mostly zero": RANDOM.exponential(size=100_000) * (RANDOM.random(100_000) < 0.3),
    "far from zero": RANDOM.normal(35.68, 0.001, 100_000),
}


@pytest.mark.parametrize("batches", [1, 90])
@pytest.mark.parametrize("name", COLUMNS)
def test_the_curve_follows_the_real_distribution_however_the_rows_are_split(name, batches):
    values = COLUMNS[name]
    parts = (ColumnSums.of(part, len(part), None) for part in np.array_split(np.sort(values), batches))
    curve = reduce(operator.add, parts).summary().curve
    cuts = np.quantile(values, np.linspace(0.01, 0.99, 50))
    real = (values[:, None] <= cuts).mean(axis=0)
    assert np.interp(np.nextafter(cuts, np.inf), *zip(*curve, strict=True)) == pytest.approx(real, abs=0.01)
    assert len(curve) <= 40


def test_a_weight_counts_as_so_many_rows():
    values, counts = np.array([3.0, np.nan, 1.0, 2.0]), np.array([100, 200, 500, 200.0])
    weighted = ColumnSums.of(values, 1000, counts).summary()
    assert weighted == ColumnSums.of(values.repeat(counts.astype(int)), 1000, None).summary()
    assert (weighted.missing, weighted.curve[:2]) == (0.2, [(1, 0), (1, 0.625)])


def test_nothing_that_is_kept_points_to_a_row():
    salaries = ColumnSums.of(np.r_[np.arange(100.0), 987_654], 101, None).summary()
    assert max(value for value, _ in salaries.curve) < 99
    names = ColumnSums.of(
        Categories(np.repeat([0, 1, 2], [80, 19, 1]), ("a", "", "Ann")), 100, None
    ).summary()
    assert (list(names.shares), names.missing) == (["a"], 0.19)
