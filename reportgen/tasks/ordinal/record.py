"""The finding that ordered classes were judged without their order."""

from reportgen.records.findings import Evidence


class LosesOnOrder(Evidence):
    topic, section, told_per_model = "comparison", "confusion", True
    overturns = {"better": "trade_off", "worse": "trade_off"}
    winner: str
    """Without the order."""
    loser: str
    value: float
    """The winner's weighted kappa."""
    other: float
