import numpy as np
import pytest
from hypothesis import given

from reportgen.engine.printing import shortest
from tests.arrays import result_of, rows_of
from tests.simulations.scenarios import Scenario
from tests.strategies import sample, seeds

GOALS = {"min_recall": 0.8, "min_precision": 0.7, "max_fpr": 0.2, "min_accuracy": 0.7, "capacity": 9}


def counts(truth, score, threshold):
    flagged = score >= threshold
    return int((flagged & (truth == 1)).sum()), int((flagged & (truth == 0)).sum())


def choices(rows, **options):
    return {choice.rule: choice for choice in result_of(rows, **options).models[0].thresholds}


@given(seeds)
def test_each_rule_picks_what_trying_every_threshold_would(seed):
    _, truth, (score,) = sample("binary", seed)
    p, n = truth.sum(), (1 - truth).sum()
    tried = [c for c in (counts(truth, score, t) for t in np.unique(score)[::-1]) if c[0]]
    merits = {
        "youden": lambda tp, fp: tp * n - fp * p,
        "closest_to_corner": lambda tp, fp: -(((p - tp) * n) ** 2) - (fp * p) ** 2,
        "max_f1": lambda tp, fp: 2 * tp / (tp + fp + p),
        "min_recall": lambda tp, fp: -tp - fp if tp / p >= 0.8 else None,
        "min_precision": lambda tp, fp: tp if tp / (tp + fp) >= 0.7 else None,
        "max_fpr": lambda tp, fp: tp if fp / n <= 0.2 else None,
        "min_accuracy": lambda tp, fp: tp if (tp + n - fp) / (p + n) >= 0.7 else None,
        "capacity": lambda tp, fp: tp if tp + fp <= 9 else None,
        "min_cost": lambda tp, fp: 3 * tp - fp,
    }
    for rule, choice in choices(rows_of("binary", truth, score), **GOALS, cost_fp=1, cost_fn=3).items():
        if rule not in merits:
            continue
        allowed = [(0, 0)] * (rule == "min_cost") + [c for c in tried if merits[rule](*c) is not None]
        if not allowed:
            assert choice.threshold is None
            continue
        best = max(allowed, key=lambda c, rule=rule: merits[rule](*c))
        assert (choice.confusion.tp, choice.confusion.fp) == best, rule
        assert counts(truth, score, float(choice.printed)) == counts(truth, score, choice.threshold) == best


@given(seeds)
def test_the_histogram_gives_the_counts_at_each_of_its_edges(seed):
    _, truth, (score,) = sample("binary", seed)
    histogram = result_of(rows_of("binary", truth, score, threshold=0.4321)).models[0].histogram
    assert 0.4321 in histogram.edges
    for at, edge in enumerate(histogram.edges):
        assert (sum(histogram.positives[at:]), sum(histogram.negatives[at:])) == counts(truth, score, edge)


def test_priority_moves_the_recommended_threshold():
    rows = Scenario("binary", "normal", 0.03).draw(np.random.default_rng(0), 20_000, models=1)
    recommended = [
        next(c.threshold for c in choices(rows, priority=priority).values() if c.recommended)
        for priority in ("recall", "balanced", "precision")
    ]
    assert recommended[0] < recommended[1] < recommended[2]


def test_the_choice_that_meets_every_goal_is_recommended():
    rows = Scenario("binary", "normal").draw(np.random.default_rng(0), 2000, models=1)
    found = choices(rows, cost_fp=1, cost_fn=1, min_recall=0.95)
    assert [rule for rule, choice in found.items() if choice.recommended] == ["assured"]
    assert found["within_goals"].meets_goals and not found["min_cost"].meets_goals
    assert (
        found["min_cost"].cost
        < found["within_goals"].cost
        <= found["min_recall"].cost
        < found["assured"].cost
    )


def test_a_change_that_gains_nothing_on_unseen_rows_is_not_worthwhile():
    (batch,) = Scenario("binary", "normal").draw(np.random.default_rng(0), 5000, models=1).batches
    worthwhile = [
        choices(rows_of("binary", batch.truth, batch.outputs[0].score, threshold=today))["youden"].worthwhile
        for today in (0.5, 0.9)
    ]
    assert worthwhile == [False, True]


def test_cross_validation_removes_the_flattery_of_choosing_on_the_same_rows():
    random, flattery = np.random.default_rng(0), []
    for _ in range(20):
        youden = choices(Scenario("binary", "normal").draw(random, 120, models=1))["youden"]
        seen, unseen = youden.confusion, youden.cross_validated
        assert unseen.tp + unseen.fn == seen.tp + seen.fn
        flattery.append(seen.tp + seen.tn - unseen.tp - unseen.tn)
    assert np.mean(flattery) > 1


def test_gains_count_the_positives_among_the_top_rows():
    truth = np.zeros(1000, int)
    truth[[0, 3, 20, 70, 500]] = 1
    gains = result_of(rows_of("binary", truth, np.linspace(1, 0, 1000))).models[0].gains
    assert [(gain.reviewed, gain.caught) for gain in gains] == [(1, 1), (10, 2), (50, 3), (100, 4)]
    assert gains[-1].lift == pytest.approx(8)


@pytest.mark.parametrize(
    ("above", "at_most", "printed"),
    [(0.1, 0.30001, "0.3"), (0.1234, 0.12351, "0.1235"), (-3, -1.234, "-1.3"), (1e-9, 2.56e-9, "2.5e-9")],
)
def test_a_threshold_is_printed_with_few_digits(above, at_most, printed):
    assert shortest(above, at_most) == printed
