"""What is worked out for each row before it is summed: the predicted class, ranked values and losses."""

import numpy as np
from numpy.typing import NDArray

from reportgen.config.reading import Task
from reportgen.tallies.rows import Floats, Indexes, ModelPlan, Output

EPSILON = float(np.finfo(np.float64).eps)
"""Log loss clips probabilities here, as scikit-learn does."""

COMPARED = ("log_loss", "brier", "squared", "absolute")
"""The losses whose differences between models are summed too."""


def predicted_class(model: ModelPlan, output: Output) -> Indexes:
    if output.label is not None:
        return output.label.astype(np.int64, copy=False)
    assert output.score is not None
    if output.score.ndim == 2:
        most_probable: Indexes = output.score.argmax(axis=1)
        return most_probable
    assert model.threshold is not None
    return (output.score >= model.threshold).astype(np.int64)


def ranked_values(task: Task, truth: Indexes | Floats, score: Floats) -> Floats:
    """The columns whose distribution is kept, a line each.

    Binary: the score. Multiclass: each class's probability, then the highest. Regression: absolute error.
    """
    if task == "multiclass":
        values = np.empty((score.shape[1] + 1, len(score)))
        values[:-1] = score.T
        values[-1] = values[:-1].max(axis=0)
        return values
    return (score if task == "binary" else np.abs(truth - score))[np.newaxis]


def ranked_outcomes(task: Task, truth: Indexes | Floats, score: Floats) -> NDArray[np.bool_]:
    """For each of the ranked values, whether its row counts as a positive."""
    if task == "multiclass":
        return np.vstack([truth == np.arange(score.shape[1])[:, np.newaxis], truth == score.argmax(axis=1)])
    return np.atleast_2d(truth == 1 if task == "binary" else truth < score)


def binary_losses(truth: Indexes | Floats, score: Floats) -> dict[str, Floats]:
    given_to_truth = np.abs(score - (truth == 0))
    return {"brier": np.square(score - truth), **_log_loss(given_to_truth)}


def multiclass_losses(truth: Indexes | Floats, score: Floats) -> dict[str, Floats]:
    given_to_truth = score[np.arange(len(score)), truth.astype(np.int64, copy=False)]
    column = given_to_truth[:, np.newaxis]
    ahead, tied = (score > column).sum(axis=1), (score == column).sum(axis=1)
    # A tie for third place is shared out, so that the order of the classes does not matter.
    return {"top_3": np.clip((3 - ahead) / tied, 0, 1), **_log_loss(given_to_truth)}


def _log_loss(given_to_truth: Floats) -> dict[str, Floats]:
    return {"log_loss": -np.log(np.clip(given_to_truth, EPSILON, 1 - EPSILON))}


def regression_losses(truth: Indexes | Floats, score: Floats, centre: float) -> dict[str, Floats]:
    """`centre` is the mean of all the truths, which is the baseline's prediction."""
    truth = np.asarray(truth, np.float64)
    residual = truth - score
    absolute, size, deviation = np.abs(residual), np.abs(truth), truth - centre
    divisor = np.where(size > 0, size, np.inf)
    return {
        "residual": residual,
        "squared": residual * residual,
        "absolute": absolute,
        "relative": absolute / divisor,
        "truth": deviation,
        "truth_squared": deviation * deviation,
        "baseline_absolute": np.abs(deviation),
        "baseline_relative": np.abs(deviation) / divisor,
        "truth_size": size,
    }
