"""Rules about lists."""

from reportgen.engine.population import Population
from reportgen.engine.rules.decisions import decision_on
from reportgen.engine.rules.rule import TOO_LITTLE, Judgement, Passed, Skipped, model_rule
from reportgen.result import ModelResult, Result
from reportgen.tasks.ranking.record import (
    EmptyLists,
    PopularAsGood,
    RepeatedItems,
    TiedScores,
    UnjudgedResults,
)

_MOSTLY_TIED = 0.5


@model_rule
def unjudged_results(model: ModelResult, result: Result, population: Population) -> Judgement:
    """If the unjudged results that one model ranks higher were relevant, the decision would be another."""
    decision = decision_on(model, result)
    if result.lists is None or decision is None or "unjudged" not in model.metrics:
        return None
    if result.lists.only_relevant:
        return Skipped("only_relevant")
    matchup = result.lists.models[model.name].matchup
    if matchup is None or decision.difference is None or decision.low is None:
        return TOO_LITTLE
    worst, best, least = matchup.at_worst, matchup.at_best, decision.min_difference
    would_change = {
        "better": worst <= 0,
        "worse": best >= 0,
        "equivalent": max(-worst, best) > least,
        "undecided": best - max(decision.difference, 0) > max(decision.difference - decision.low, least),
    }
    if not would_change[decision.outcome]:
        return Passed()
    ours, theirs = (each.metrics["unjudged"].defined for each in (model, result.models[0]))
    return UnjudgedResults(share=ours, reference_share=theirs, at_worst=worst, at_best=best)


@model_rule
def popular_as_good(model: ModelResult, result: Result) -> Judgement:
    """A ranking is not clearly better than the most popular items first, which beat a random order.

    Critical when it is clearly worse.
    """
    if result.lists is None or result.lists.popular is None:
        return None
    gap, popular = result.lists.models[model.name].over_popular, result.lists.popular.metric
    assert gap is not None
    if gap.verdict == "better":
        return Passed()
    if not popular.clearly_above_baseline:
        return TOO_LITTLE
    value = model.metrics["ndcg"].defined
    return PopularAsGood(value=value, popular=popular.defined, beaten=gap.verdict == "worse")


@model_rule
def empty_lists(model: ModelResult, result: Result) -> Judgement:
    """A model returned nothing for lists that have relevant items. They count as 0."""
    if result.lists is None:
        return None
    count = result.lists.models[model.name].empty
    return EmptyLists(lists=count) if count else Passed()


@model_rule
def repeated_items(model: ModelResult, result: Result) -> Judgement:
    """A list holds an item more than once. It counts once, at its best place."""
    if result.lists is None or not result.lists.has_items:
        return None
    count = result.lists.models[model.name].repeating
    return RepeatedItems(lists=count) if count else Passed()


@model_rule
def tied_scores(model: ModelResult, result: Result) -> Judgement:
    """Over half of the top K have the same score as another result in their list."""
    if result.lists is None:
        return None
    share = result.lists.models[model.name].tied
    return TiedScores(share=share) if share > _MOSTLY_TIED else Passed()


RULES = (popular_as_good, empty_lists, repeated_items, tied_scores)
