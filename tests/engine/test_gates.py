import pytest

from reportgen import InputError
from reportgen.engine.gates import apply_gates, parse_gates
from reportgen.nightly.measure import Tonight, apply_history
from reportgen.nightly.run import Past
from tests.arrays import result_of, rows_of

TRUTH = [1] * 10 + [0] * 90


@pytest.fixture(scope="module")
def result():
    """m0 finds 8 of the 10 positives with 2 false alarms. m1 flags nothing. Neither has scores."""
    return result_of(rows_of("binary", TRUTH, [1] * 8 + [0] * 90 + [1] * 2, [0] * 100))


def gate(rule, result):
    return apply_gates(parse_gates([rule], None, remembered=True), result).gates[0]


@pytest.mark.parametrize(
    ("rule", "passed"),
    [
        ("m0.recall>=0.8", True),
        ("m0.recall>0.8", False),
        (" m0.Recall ≥ 80% ", True),
        ("m0.f1>=0.8", True),
        ("m0.f1<=.8", True),
        ("recall>=0.8", False),
        ("accuracy>=0.9", True),
        ("m0.recall.low>=0.49", True),  # Wilson's interval for 8 of 10 is 0.490 to 0.943
        ("m0.recall.low>=0.5", False),
        ("m0.recall.high<=0.95", True),
        ("mcc>=-1", False),
        ("rows>=100", True),
        ("rows>=1,000", False),
        ("rows_dropped==0", True),
        ("no accuracy_paradox", False),
        ("no m0.accuracy_paradox", True),
        ("no m0.class_imbalance", False),
        ("NO one_class_only", True),
    ],
)
def test_outcomes(result, rule, passed):
    assert gate(rule, result).passed is passed


def test_each_model_is_checked_with_its_value(result):
    checks = gate("recall>=0.5", result).checks
    assert [(check.model, check.value, check.passed) for check in checks] == [
        ("m0", 0.8, True),
        ("m1", 0, False),
    ]


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("m1.precision>=0", "undefined"),
        ("m1.precision<=1", "undefined"),
        ("m1.precision.low>=0", "undefined"),
        ("m0.roc_auc>=0", "absent"),
        ("no biased_predictions", "not_checked"),
        ("no suspiciously_perfect", "not_checked"),
    ],
)
def test_nothing_passes_on_what_does_not_exist(result, rule, reason):
    outcome = gate(rule, result)
    assert (outcome.passed, outcome.checks[0].reason) == (False, reason)


def test_a_first_night_has_nothing_to_be_worse_than(result):
    outcome = gate("no degraded", apply_history(Tonight(result, Past(runs=[]))))
    assert (outcome.passed, outcome.checks[0].reason) == (True, "no_history")


def test_a_models_name_may_hold_dots_and_spaces(result):
    renamed = result.model_copy(update={"models": [result.models[0].model_copy(update={"name": "v1.2 low"})]})
    assert gate("v1.2 low.recall.low>=0.4", renamed).passed


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("recal>=0.5", "'recall'"),
        ("recall.lo>=0.5", "'low'"),
        ("no degrade", "'degraded'"),
        ("recall", "cannot be read"),
        ("recall>=0,8", "cannot be read"),
        ("recall>=nan", "cannot be read"),
        ("recall>=0.5 or True", "cannot be read"),
        ("recall>=0.5, precision>=0.5", "one condition"),
        ("0.5<=recall<=0.9", "one condition"),
        ("__import__('os').getpid()>=0", "is no metric"),
        ("false_positive_rate<=5", "write 5%"),
        ("m0.rows>=5", "counts rows"),
    ],
)
def test_mistakes_are_found_without_the_data(rule, said):
    with pytest.raises(InputError, match=said):
        parse_gates([rule], None, remembered=True)


@pytest.mark.parametrize(
    ("rule", "said"), [("m2.recall>=0.5", "is no model"), ("rmse<=3", "no binary metric")]
)
def test_the_other_mistakes_are_found_with_it(result, rule, said):
    with pytest.raises(InputError, match=said):
        gate(rule, result)
