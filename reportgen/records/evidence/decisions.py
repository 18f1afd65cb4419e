"""Findings of a challenger against the reference."""

from reportgen.records.findings import ClassLabel, Evidence


class WorseThanReference(Evidence):
    topic = "comparison"
    section, told_per_model = "comparison", True
    causes = ("class_regression", "slice_regression")
    reference: str
    criterion: str
    difference: float


class ClassRegression(Evidence):
    topic = "comparison"
    overturns = {"better": "trade_off"}
    of_threshold = True
    section, told_per_model = "comparison", True
    label: ClassLabel
    rows: int
    value: float
    reference: str
    reference_value: float
