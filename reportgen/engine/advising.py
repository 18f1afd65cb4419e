"""The one instruction that follows from the decisions and the findings, for any task."""

from reportgen.engine.deciding import NO_SAVING
from reportgen.engine.features import tasks
from reportgen.records.advice import Action, Advice, Obstacle
from reportgen.records.decisions import best_first
from reportgen.result import ModelResult, Result


def advise(result: Result) -> Result:
    """Switch if a challenger wins; else retune the reference if that pays; else keep it if it is fit."""
    there = result.as_advised
    reference = there.models[0]
    obstacle = _obstacle(reference, there)
    for decision in best_first(there.decisions):
        challenger = next(model for model in there.models if model.name == decision.model)
        if decision.outcome != "better":
            continue
        if not (own := _obstacle(challenger, there)):
            return _with(result, "switch", challenger)
        if own == "doubt":  # retuning would pass over a likely win
            obstacle = own
    if obstacle in (None, "no_saving") and reference.advised:
        return _with(result, "retune", reference)
    if any(there.withheld(decision) for decision in there.decisions):
        obstacle = obstacle or "doubt"
    for lead in best_first(there.decisions)[:1]:
        if lead.outcome == "better":
            obstacle = _obstacle(next(model for model in there.models if model.name == lead.model), there)
        elif lead.outcome == "trade_off":
            obstacle = obstacle or "trade_off"
    if not there.decisions and any(finding.severity == "critical" for finding in result.findings):
        obstacle = obstacle or "fault"
    if obstacle is None:
        return _with(result, "keep", reference)
    advice = Advice(
        action="withheld", model=reference.name, threshold=result.models[0].threshold, obstacle=obstacle
    )
    return result.model_copy(update={"advice": advice})


def _with(result: Result, action: Action, model: ModelResult) -> Result:
    saving = model.saving and NO_SAVING if action == "keep" else model.saving
    advice = Advice(action=action, model=model.name, threshold=model.threshold, tie=model.tie, saving=saving)
    return result.model_copy(update={"advice": advice})


def _obstacle(model: ModelResult, result: Result) -> Obstacle | None:
    """What stands in the way of running this model, at its advised setting."""
    rival = result.models[0].name
    if result.undermined("advice", model.name) or result.undermined("numbers", rival):
        return "doubt"
    if tasks()[result.task].has_truth and not model.beats_baseline:
        return "no_skill"
    if model.goals in ("missed", "marginal"):
        return "goals" if model.goals == "missed" else "unassured"
    return "no_saving" if model.is_worthless else None
