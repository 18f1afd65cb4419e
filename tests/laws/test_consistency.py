"""On random evaluations, verdict, findings, checks and numbers never contradict each other."""

import re
from functools import cache

import pytest

from reportgen.document.first_page import first_page
from reportgen.document.text.subject import subject_of
from tests.laws.worlds import result_in

pytestmark = pytest.mark.xdist_group("laws")
SEEDS = range(220)


@cache
def drawn(seed):
    """A result, its page 1, and the text of the verdict."""
    result = result_in(seed)
    page = first_page(subject_of(result))
    return result, page, f"{page.verdict.headline} {page.verdict.detail}"


def codes_of(result, model):
    return {finding.code for finding in result.findings if finding.model == model}


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_contradicts(seed):
    result, page, verdict = drawn(seed)
    numbers_lie_in_their_ranges(result)
    checks_follow_findings(result)
    outcomes_follow_ranges(result)
    advice_follows_outcomes(result, page, verdict)
    praise_follows_numbers(result, page, verdict)
    for language in ("en", "ja"):
        told = first_page(subject_of(result, language))
        texts = [told.verdict.headline, told.verdict.detail, *(n.title + n.body for n in told.notes)]
        assert not re.search(r"\b(nan|inf)\b|None\b(?! of)|[{}]", " ".join(texts))


def numbers_lie_in_their_ranges(result):
    for model in result.models:
        for name in model.headline:
            metric = model.metrics[name]
            assert (metric.value is None) == (metric.undefined is not None)
            assert metric.low is None or metric.low - 1e-9 <= metric.value <= metric.high + 1e-9
    verdicts = {(c.model, c.metric): c.verdict for c in result.comparisons if c.slice_column is None}
    for (model, metric), verdict in verdicts.items():
        assert metric != "macro_recall" or verdict == verdicts[model, "balanced_accuracy"]


def checks_follow_findings(result):
    assert {c.code for c in result.checks if c.status == "flagged"} == {f.code for f in result.findings}
    for model in result.models:
        codes = codes_of(result, model.name)
        assert result.task == "graded" or ("no_skill" in codes) != model.beats_baseline
        assert model.beats_baseline or "poor_threshold" not in codes
        assert not (model.beats_baseline and "worse_than_chance" in codes)


def outcomes_follow_ranges(result):
    for decision in result.decisions:
        codes, outcome = codes_of(result, decision.model), decision.outcome
        assert (outcome == "worse") == ("worse_than_reference" in codes)
        assert outcome != "better" or not codes & {"slice_regression", "class_regression"}
        if outcome == decision.by_its_range in ("better", "worse"):
            sign = decision.sign * (-1 if outcome == "worse" else 1)
            gap = decision.ours.judged.value - decision.theirs.judged.value
            assert min(sign * decision.low, sign * decision.high, sign * gap) > 0


def advice_follows_outcomes(result, page, verdict):
    advice, outcomes = result.advice, {decision.model: decision.outcome for decision in result.decisions}
    model = subject_of(result).advised.model(advice.model)
    assert (advice.action == "switch") == (advice.model in outcomes) == ("Switch to" in page.verdict.headline)
    assert advice.action != "switch" or outcomes[advice.model] == "better"
    assert advice.action != "keep" or not {"better", "trade_off"} & set(outcomes.values())
    assert "Keep " not in verdict or advice.action in ("keep", "retune")
    if advice.action != "withheld":
        assert (model.beats_baseline or result.task == "graded") and model.goals in (None, "assured")
        assert advice.threshold == model.threshold
        assert (advice.saving is None) == (result.costs is None)
    if advice.action == "keep":
        assert "poor_threshold" not in codes_of(result, advice.model)
    highlighted = [row for row in (page.models.rows if page.models else ()) if "advised" in row[0].style]
    assert len(highlighted) <= (advice.action != "withheld")
    assert not subject_of(result).result.models[0].threshold_assumed or "oday" not in verdict


def praise_follows_numbers(result, page, verdict):
    model = subject_of(result).advised.focus
    if re.search(r"\b(well|weakly|beats guessing|has [\d.]+% less error)\b", verdict):
        assert model.beats_baseline
    if "flawless" in verdict and "balanced_accuracy" in model.metrics:
        assert model.metrics["balanced_accuracy"].value >= 0.9
    if "cuts the cost" in verdict:
        assert model.metrics["cost"].high < model.metrics["cost"].baseline
    if "finds none" in verdict:
        assert model.metrics["recall"].value == 0
    if (
        (caught := re.search(r"it catches ([\d.]+%) of", verdict))
        and not result.unscored
        and "recall" in model.headline
    ):
        assert page.tiles[model.headline.index("recall")].shown.value == caught[1]


def test_the_draws_reach_every_kind_of_verdict():
    outcomes = {decision.outcome for seed in SEEDS for decision in drawn(seed)[0].decisions}
    assert outcomes >= {"better", "worse", "undecided", "trade_off"}
    verdicts = " ".join(drawn(seed)[2] for seed in SEEDS)
    assert {drawn(seed)[0].advice.action for seed in SEEDS} == {"switch", "retune", "keep", "withheld"}
    for words in ("cuts the cost", "flawless", "finds none", "wrong way round", "saves nothing"):
        assert words in verdicts
