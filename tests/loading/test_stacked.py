"""Models one under another, which no option tells apart."""

import numpy as np
import polars as pl
import pytest

from tests.loading.seen import load, refusal
from tests.simulations.stacks import APART, STACKED, read_as

TRUTH = np.random.default_rng(0).integers(0, 2, 60)


def stack(truths, **more):
    scores = np.repeat([0.25, 0.75], 60)
    return pl.DataFrame({**more, "y_true": np.concatenate(truths), "y_score": scores, "model_id": scores * 4})


@pytest.mark.parametrize("shape", STACKED | APART)
def test_stacks_are_noticed_and_their_look_alikes_are_not(shape):
    assert (read_as(shape, np.random.default_rng(0), 100) == "pooled") == (shape in APART)


@pytest.mark.usefixtures("any_split")
def test_an_unnamed_index_pairs_rows_in_any_order(file):
    rows = stack([TRUTH, TRUTH[::-1]], at=np.r_[0:60, 59:-1:-1])
    seen = load(file(rows.write_csv().removeprefix("at")))
    assert [model.name for model in seen.plan.models] == ["1", "3"]
    assert (seen.truth, set(seen.scores(1))) == ([*map(str, TRUTH)], {0.75})
    assert ("models_by", "model_id", True) in [(s.option, s.value, s.inferred) for s in seen.source.settings]


def test_position_pairs_only_where_the_truths_agree():
    assert len(load(stack([TRUTH, TRUTH])).plan.models) == 2
    shuffled = stack([TRUTH, TRUTH[::-1]])
    assert [doubt.kind for doubt in load(shuffled).source.doubts] == ["unpaired_models"]
    assert "--id" in refusal(shuffled, models_by="model_id")


def test_sorted_truths_might_agree_by_chance_so_they_pair_only_when_asked():
    rows = stack([np.sort(TRUTH)] * 2)
    assert [doubt.kind for doubt in load(rows).source.doubts] == ["pooled_models"]
    assert len(load(rows, models_by="model_id").truth) == 60
    for options in ({"where": "model_id=1"}, {"slice": "model_id"}):
        assert not load(rows, **options).source.doubts
