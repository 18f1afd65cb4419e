"""Which of two classes a binary model looks for."""

import re
from collections.abc import Sequence

from reportgen.errors import InputError, listed, named, suggestion
from reportgen.loading.cells.labels import OPPOSITES, Classes, canonical, key
from reportgen.loading.names import folded, tidy
from reportgen.options.reading import ReadingOptions
from reportgen.records.source import PositiveRule

_WORD = r"(?:p|pr|probs?|proba|probability|score|pred|predicted|prediction|class|is|y|of|risk)"

_AFFIXES = (rf"^[\W_]*(?:{_WORD}(?:[\W_]+|(?=\d)))+|\)$", rf"(?:[\W_]+{_WORD})+$", r"^.*=|\)$")


def choose_positive(
    classes: Classes, lone_scores: Sequence[str], options: ReadingOptions, file: str
) -> tuple[tuple[str, str], PositiveRule]:
    """(negative, positive), of which one may not occur in the data, and the rule that chose.

    `lone_scores` are the score columns that do not say which class they are about.
    """
    labels = classes.labels
    rule: PositiveRule
    if options.positive is not None:
        positive, rule = _given(classes, options.positive, file), "given"
    elif found := _conventional(classes, bool(lone_scores)):
        positive, rule = found, "conventional"
    elif found := _named_by(lone_scores, classes):
        positive, rule = found, "column_name"
    elif lone_scores:
        raise InputError(
            f"{file}: which class is {named(lone_scores[0])} the score of? Name it with --positive. "
            f"The labels are {listed(labels)}.",
            "positive",
        )
    else:
        positive, rule = min(reversed(labels), key=lambda label: classes.true_rows.get(label, 0)), "rarer"
    others = [label for label in labels if label != positive]
    return (others[0] if others else _opposite(positive, classes, options), positive), rule


def _given(classes: Classes, text: str, file: str) -> str:
    labels = classes.labels
    if found := classes.find(text):
        return found
    if len(labels) == 1 and tidy(text):  # a batch without any positive
        code = classes.identify(tidy(text))
        return code if code.isdigit() and labels[0].isdigit() else canonical(tidy(text))
    raise InputError(f"--positive {text!r} is not a label in {file}. {suggestion(text, labels)}", "positive")


def _conventional(classes: Classes, lone_score: bool) -> str | None:
    labels = classes.labels
    for spelling in (key, classes.identify):
        by_key = {spelling(label): label for label in labels}
        if len(by_key) < len(labels):
            return None
        for positive, negative in OPPOSITES.items():
            # T is as often tails, a tumour or the treated, unless it stands beside F.
            if positive in by_key and (positive != "t" or set(by_key) <= {"t", "f"}):
                # A score beside 1 and 2 is as often about 2: scikit-learn's second column is.
                doubtful = lone_score and any(other.isdecimal() and int(other) > 1 for other in by_key)
                return None if doubtful else by_key[positive]
            if set(by_key) == {negative} or (set(by_key) == {"-1"} and positive == "1"):
                return _in_case_of(labels[0], positive)
    return None


def _named_by(scores: Sequence[str], classes: Classes) -> str | None:
    """The class that every score column is named after, as in fraud, p_fraud or fraud_score."""
    found = set()
    for column in scores:
        names = [column, *(re.sub(affix, "", folded(column)) for affix in _AFFIXES)]
        found.add(next(filter(None, map(classes.find, names)), None))
    return found.pop() if len(found) == 1 else None


def _opposite(positive: str, classes: Classes, options: ReadingOptions) -> str:
    if key(positive) in OPPOSITES:
        return _in_case_of(positive, OPPOSITES[key(positive)])
    others = [code for code in options.class_names if classes.find(code) != positive]
    if len(others) == 1:
        return tidy(others[0])
    opposites = {negative: positive for positive, negative in OPPOSITES.items()}
    return (
        _in_case_of(positive, opposites[key(positive)]) if key(positive) in opposites else f"not {positive}"
    )


def _in_case_of(model: str, word: str) -> str:
    return word.upper() if model.isupper() else word.title() if model.istitle() else word
