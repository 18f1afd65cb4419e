"""Whole rows that recur, as after a join that fanned out, or in a test set that was oversampled."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.analyses.sampling.read.repeats import LEAST_ROWS_EACH
from reportgen.analyses.sampling.read.sample import SAMPLE_ROWS, Sample
from reportgen.analyses.sampling.record import Repeats
from reportgen.loading.dataset import Dataset
from reportgen.loading.plan.cleaning import clean
from reportgen.loading.plan.recipe import Recipe
from reportgen.loading.sources.table import Chunk
from reportgen.loading.survey.parsing import Parsed
from reportgen.options import Options
from reportgen.records.source import COPIES
from reportgen.tallies.rows import Batch, Floats
from reportgen.tallies.sketch import scrambled

_SPREADING = np.uint64(0x9E3779B97F4A7C15)
"""An odd factor, whose product's top bits depend on all of a score's."""


@dataclass(frozen=True)
class Copies:
    rows_each: float
    are_neighbours: bool
    """Rounded scores tie anyway, so their copies show only by standing together."""
    prevalence: float | None
    """Among the distinct rows, if only one of two classes was copied."""


def allowing_for_copies(
    dataset: Dataset, copies: Copies, repeats: Repeats | None, options: Options
) -> tuple[Dataset, Repeats]:
    """Copies make a cluster, unless a column's `repeats` do. An oversampled class gets its share back."""
    if repeats is None:
        keyed = partial(_keyed, dataset.recipe, copies.are_neighbours)
        dataset = dataset.completing(keyed, ["cluster"])
        repeats = Repeats(column=None, rows_each=copies.rows_each, allowed_for=True)
    if copies.prevalence is None or options.prevalence is not None or dataset.plan.weighted:
        return dataset, repeats
    return dataset.implying(prevalence=copies.prevalence), repeats.model_copy(update={"oversampled": True})


def copies_in(dataset: Dataset, sample: Sample) -> Copies | None:
    if dataset.recipe.reading.roles.count or not sample.batches:
        return None
    if sample.batch.outputs[0].score is None or sample.batch.truth.ndim > 1:
        return None
    score, truth = first = _lines(sample.batch)
    # A flawless prediction of a number is shared by the rows that have that number, and by no others.
    if np.array_equal(score, truth):
        return None
    every = first
    if not sample.is_all and dataset.kept is not None:
        every = np.hstack(dataset.fold(partial(_some_scores, dataset.lines // SAMPLE_ROWS + 1)))
    rises, falls = np.count_nonzero(score[1:] > score[:-1]), np.count_nonzero(score[1:] < score[:-1])
    is_unsorted = min(rises, falls) > 0.4 * (rises + falls)
    judged = partial(_copies, has_two_classes=dataset.plan.task.has_positive, caution=dataset.caution(COPIES))
    return judged(every[:, every[0].argsort()], False) or (judged(first, True) if is_unsorted else None)


def _scores(batch: Batch) -> Floats:
    score = batch.outputs[0].score
    assert score is not None
    return score if score.ndim == 1 else score.max(axis=1)


def _lines(batch: Batch) -> Floats:
    return np.array([_scores(batch), batch.truth], np.float64)


def _some_scores(one_in: int, batch: Batch) -> list[Floats]:
    """All the rows that have one of some of the scores."""
    score = _scores(batch)
    rows = np.flatnonzero(score.view(np.uint64) * _SPREADING <= (2**64 - 1) // one_in)
    return [np.array([score[rows], batch.truth[rows]], np.float64)]


def _copies(lines: Floats, are_neighbours: bool, *, has_two_classes: bool, caution: float) -> Copies | None:
    """Each run of one score also has one truth, though neighbouring runs often differ in theirs."""
    score, truth = lines
    starts = np.flatnonzero(np.diff(score, prepend=np.nan) != 0)
    if len(starts) < 20:
        return None
    sizes, truths = np.diff(starts, append=len(score)), truth[starts]
    mixed = np.minimum.reduceat(truth, starts) != np.maximum.reduceat(truth, starts)
    expected = np.count_nonzero((truths[1:] != truths[:-1]) & (sizes[1:] > 1))
    if expected < 15 or np.count_nonzero(mixed) > expected / 10:
        return None
    by_class = [sizes[truths == label].mean() for label in (0, 1)] if has_two_classes else [sizes.mean()]
    if max(by_class) - 1 < (LEAST_ROWS_EACH - 1) * caution:
        return None
    is_oversampled = min(by_class) < 1.1 and max(by_class) >= 1.5
    return Copies(
        float(sizes.mean()), are_neighbours, float(f"{truths.mean():.3g}") if is_oversampled else None
    )


def _keyed(recipe: Recipe, are_neighbours: bool, chunk: Chunk, parsed: Parsed) -> Parsed:
    keys = np.zeros(chunk.height, np.uint64)
    if parsed.rows:
        score = _scores(clean(parsed, recipe)) + 0.0
        runs = (np.diff(score, prepend=np.nan) != 0).cumsum() if are_neighbours else np.zeros(1)
        keys[parsed.positions] = scrambled(score.view(np.uint64) + runs.astype(np.uint64) + np.uint64(1))
    return parsed.deriving({"cluster": keys})
