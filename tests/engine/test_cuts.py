"""The numbers at another threshold are the same with a pass over the rows and without."""

import numpy as np
import pytest

import reportgen
from reportgen.engine import population
from reportgen.tallies import scales
from tests.benchmarks.data import binary
from tests.loading.test_spark import leaves


@pytest.mark.parametrize("options", [{}, {"weight": "w"}, {"prevalence": 0.01}])
@pytest.mark.parametrize("exact_scores", [scales.EXACT_SCORES, 500])
def test_a_ranking_gives_the_counts_at_the_advised_threshold(monkeypatch, options, exact_scores):
    random, recounted, spared = np.random.default_rng(0), population.recounted, []
    rows = binary(random, 3000) | {"w": random.lognormal(0, 0.5, 3000)}
    monkeypatch.setattr(scales, "EXACT_SCORES", exact_scores)

    def numbers(recount):
        monkeypatch.setattr(population, "recounted", recount)
        return leaves(reportgen.evaluate(rows, min_recall=0.8, **options).to_dict())

    def watched(*arguments):
        spared.append(recounted(*arguments))
        return spared[-1]

    assert numbers(watched) == pytest.approx(numbers(lambda *_: None))
    assert any(spared)
