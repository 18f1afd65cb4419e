"""The column names that need no option: other tools' exports, and common conventions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reportgen.loading.names import folded, loose, plain


@dataclass(frozen=True)
class Layout:
    """In these names {x} stands for the name of the truth."""

    tool: str
    needs: tuple[str, ...]
    truth: str | None = None
    prediction: str | None = None
    score: str | None = None
    probabilities: tuple[str, ...] = ()
    """Patterns or list columns; the first that fits is used."""
    confidence: bool = False
    """The score is the probability of the predicted label."""
    packed: bool = False
    """Only if the probabilities really are one column of lists."""
    spelled: bool = False
    """Only in exactly this letter case, and if options or rows bear it out: the names are too common."""
    missing: tuple[str, ...] = ()
    """How the tool spells a missing value."""


@dataclass(frozen=True)
class Resampling:
    """The columns of an export that holds every resample, and perhaps every tuning candidate."""

    row: str
    folds: tuple[str, ...]
    candidates: tuple[str, ...] = ()
    """caret has no such column, but one for each tuned parameter."""


_AMAZON = "Amazon Machine Learning"
INDEXED_LABELS = ("indexedLabel", "indexed_label", "labelIndex", "label_index", "label_idx", "label_indexed")
"""Spark ML predicts these codes, which are ordered by frequency, and not the values of `label`."""
LAYOUTS = (
    Layout(_AMAZON, ("bestAnswer", "score"), truth="trueLabel", prediction="bestAnswer", score="score"),
    Layout(_AMAZON, ("trueLabel", "score"), truth="trueLabel", prediction="score"),
    Layout(
        "PyCaret",
        ("prediction_label", "prediction_score"),
        prediction="prediction_label",
        score="prediction_score",
        confidence=True,
    ),
    Layout(
        "PyCaret",
        ("prediction_label",),
        prediction="prediction_label",
        probabilities=("prediction_score_{class}",),
    ),
    Layout("PyCaret", ("Label", "Score"), prediction="Label", score="Score", confidence=True, spelled=True),
    Layout("H2O", ("predict",), prediction="predict", probabilities=("p{code}", "{class}")),
    Layout("tidymodels", (".pred_class",), prediction=".pred_class", probabilities=(".pred_{class}",)),
    Layout("tidymodels", (".pred",), prediction=".pred"),
    Layout("tidymodels", (), probabilities=(".pred_{class}",)),
    Layout("caret", ("pred", "obs"), truth="obs", prediction="pred", probabilities=("{class}",)),
    Layout(
        "Weka",
        ("inst#", "actual", "predicted", "prediction"),
        truth="actual",
        prediction="predicted",
        score="prediction",
        confidence=True,
        missing=("?", "1:?"),
    ),
    Layout(
        "Weka", ("inst#", "actual", "predicted"), truth="actual", prediction="predicted", missing=("?", "1:?")
    ),
    *(
        Layout(
            "Spark ML",
            (truth, "prediction", *vectors),
            truth,
            "prediction",
            None,
            vectors,
            packed=bool(vectors),
        )
        for truth in INDEXED_LABELS
        for vectors in (("probability",), ())
    ),
    Layout(
        "Spark ML",
        ("probability", "prediction"),
        truth="label",
        prediction="prediction",
        probabilities=("probability",),
        packed=True,
    ),
    Layout(
        "BigQuery ML",
        ("predicted_{x}_probs",),
        truth="{x}",
        prediction="predicted_{x}",
        probabilities=("predicted_{x}_probs",),
        packed=True,
    ),
    *(
        Layout("KNIME", (needed,), "{x}", "Prediction ({x})", probabilities=("P ({x}={class})",))
        for needed in ("Prediction ({x})", "P ({x}={class})")
    ),
    Layout(_AMAZON, ("trueLabel",), truth="trueLabel", probabilities=("{class}",)),
)
"""The first that fits is used."""
RESAMPLINGS = (
    Resampling(".row", ("id", "id2"), ("wflow_id", ".config")),  # tidymodels
    Resampling("rowIndex", ("Resample",)),  # caret
)


def _names(text: str) -> frozenset[str]:
    return frozenset(map(loose, text.split()))


TRUTHS = (
    _names(
        "y_true truth actual actuals target label labels true_label true_class true_value actual_label "
        "actual_class actual_value ground_truth y_test y_actual observed obs gold gold_label"
    ),
    _names("y true class outcome response"),
)
"""The second set counts only when no column has a name from the first."""
PREDICTIONS = _names(
    "y_pred y_predicted y_hat pred preds predict predicted prediction predictions predicted_label "
    "predicted_class predicted_value pred_label pred_class forecast"
)
SCORES = _names(
    "y_score y_scores y_prob y_proba y_pred_proba y_pred_prob score scores prob probs proba probability "
    "probabilities pred_prob pred_proba predicted_probability predicted_prob predicted_score predict_proba"
)
"""A column of lists with one of these names holds class probabilities."""
PROBABILITY_PATTERNS = tuple(
    f"{word}_{{class}}" for word in ("p", "prob", "proba", "probability", "y_prob", "y_proba")
)
LOGIT_PATTERNS = ("logit_{class}", "logits_{class}")
LOGITS = _names("logit logits y_logit y_logits")
"""These and the patterns are used only with --score-kind margin."""
KNOWN_NAMES = frozenset().union(
    TRUTHS[0], PREDICTIONS, SCORES, (loose(name) for layout in LAYOUTS for name in layout.needs)
)


def fitted(layout: Layout, header: Sequence[str]) -> Layout | None:
    """The layout with the header's own spelling of its columns, if the header has those it needs."""
    columns = {name if layout.spelled else folded(name): name for name in header}
    stem = ""
    for need in (need for need in layout.needs if "{x}" in need):
        pattern = re.escape(folded(need)).replace(r"\{x\}", "(.+?)").replace(r"\{class\}", ".+")
        stems = [found[1] for name in columns if (found := re.fullmatch(pattern, name))]
        if not stems:
            return None
        stem = min(stems, key=len)

    def own(name: str | None) -> str | None:
        name = name and name.replace("{x}", stem)
        return name and columns.get(name if layout.spelled else folded(name))

    if not all(own(need) for need in layout.needs if "{x}" not in need):
        return None
    patterns = tuple(
        own(text) or text.replace("{x}", plain(own("{x}") or stem)) for text in layout.probabilities
    )
    return replace(
        layout,
        truth=own(layout.truth),
        prediction=own(layout.prediction),
        score=own(layout.score),
        probabilities=patterns,
    )


def resampling_of(header: Sequence[str]) -> Resampling | None:
    """With only the columns that the header has."""
    for known in RESAMPLINGS:
        folds, candidates = (
            tuple(n for n in names if n in header) for names in (known.folds, known.candidates)
        )
        if (known.row in header and (folds or known.candidates)) or ".config" in candidates:
            return Resampling(known.row if known.row in header else "", folds, candidates)
    return None


def class_columns(pattern: str, header: Sequence[str]) -> tuple[tuple[str, str], ...]:
    """Each (class, column) that fits a pattern. {code} is a class that is a whole number."""
    parts = re.split(r"(\{class\}|\{code\})", pattern.strip(), maxsplit=1)
    if len(parts) < 3:
        return ()
    before, after = (re.sub(r"_|\\ ", "[_ ]", re.escape(text)) for text in parts[::2])
    fit = re.compile(
        before + ("(.+)" if parts[1] == "{class}" else r"(-?\d+)") + after, re.IGNORECASE | re.DOTALL
    )
    # tidymodels' .pred_class fits .pred_{class}, but is no probability.
    return tuple(
        (found[1].strip(), name)
        for name in header
        if (found := fit.fullmatch(name) or fit.fullmatch(plain(name))) and folded(name) != ".pred_class"
    )
