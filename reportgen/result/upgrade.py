"""The one step that brings a result of an earlier release up to today's, when it is opened."""

from reportgen.records.decisions import Comparison, Decision, Standing
from reportgen.result import Result


def upgraded(result: Result) -> Result:
    """Nothing is taken away or changed. What later releases always hold is added."""
    if result.decisions or len(result.models) == 1:
        return result
    decisive = (gap for gap in result.comparisons if gap.decisive and gap.slice_column is None)
    return result.model_copy(update={"decisions": [_decision(gap, result) for gap in decisive]})


def _decision(gap: Comparison, result: Result) -> Decision:
    """The first release compared models, and did not decide between them."""
    metrics = {
        model.name: model.metrics[gap.metric] for model in result.models if gap.metric in model.metrics
    }
    outcome: str = "undecided" if gap.verdict == "no_clear_difference" else gap.verdict
    if outcome == "better" and any(
        (f.code, f.model) == ("slice_regression", gap.model) for f in result.findings
    ):
        outcome = "trade_off"
    ours, theirs = (
        Standing(judged=metrics[name], today=metrics[name]) for name in (gap.model, gap.reference)
    )
    return Decision.model_validate(
        gap.model_dump(include={"model", "reference", "difference", "low", "high"})
        | {"criterion": gap.metric, "outcome": outcome, "ours": ours, "theirs": theirs}
    )
