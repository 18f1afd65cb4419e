import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.document.text.wording import Words, shorten
from reportgen.records.measures import Difference, Metric

say = Words("en")
numbers = say.numbers


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0%"),
        (1, "100%"),
        (0.26, "26%"),
        (0.029, "2.9%"),
        (0.03, "3%"),
        (0.9996, "99.96%"),
        (2e-6, "0.0002%"),
    ],
)
def test_a_share_never_passes_for_none_or_all(value, text):
    assert numbers.share(value) == text


@pytest.mark.parametrize(
    ("name", "metric", "expected"),
    [
        ("recall", Metric(value=0.2608, low=0.2267, high=0.298), ("26%", "23–30%")),
        ("recall", Metric(value=0, low=0, high=0.5615), ("0%", "0–56%")),
        ("accuracy", Metric(value=0.9761, low=0.9739, high=0.9781), ("97.6%", "97.4–97.8%")),
        ("roc_auc", Metric(value=0.9342, low=0.9211, high=0.9463), ("0.93", "0.92–0.95")),
        ("rmse", Metric(value=24_713.2, low=22_187, high=28_420), ("24,700", "22,200–28,400")),
        ("rmse", Metric(value=5.03e-10, low=4.6e-10, high=5.7e-10), ("5.0e−10", "4.6e−10 to 5.7e−10")),
        ("rmse", Metric(value=5.3612e8, low=5.2e8, high=5.54e8), ("536M", "520M–554M")),
        ("bias", Metric(value=0.8, low=-0.4, high=2.0), ("0.80", "−0.40 to 2.00")),
        ("bias", Metric(value=1.2, low=-225.7, high=218.7), ("1", "−226 to 219")),
        ("mae", Metric(value=3, low=2, high=5, rough=True), ("3.0", "≈2.0–5.0")),
    ],
)
def test_digits_follow_the_range(name, metric, expected):
    shown = say.show(name, metric)
    assert (shown.value, shown.range) == expected


@pytest.mark.parametrize(("low", "expected"), [(0.971, ("97.12%", "97.09%")), (0.9, ("97%", "97%"))])
def test_a_value_is_told_from_its_baseline_only_if_its_range_does(low, expected):
    shown = say.show("accuracy", Metric(value=0.9712, low=low, high=0.99, baseline=0.9709))
    assert (shown.value, shown.baseline) == expected


@given(st.sampled_from(["percent", "index", "quantity"]), st.floats(1e-3, 1), st.floats(1e-8, 0.1))
def test_different_numbers_never_look_equal(style, value, gap):
    first, second = numbers.apart(style, [value, value - gap], width=0.2)
    assert first != second


@given(st.floats(allow_nan=False, allow_infinity=False, min_value=-1e300, max_value=1e300))
def test_a_quantity_of_any_size_reads_back_to_three_digits(value):
    text = numbers.quantity(value)
    assert len(text) < 18
    for sign, plain in {",": "", "−": "-", "M": "e6", "B": "e9", "T": "e12"}.items():
        text = text.replace(sign, plain)
    assert float(text) == pytest.approx(value, rel=0.006, abs=1e-300)


def test_undefined_comes_with_its_reason():
    shown = say.show("precision", Metric(value=None, undefined="no_predicted_positives"))
    assert (shown.value, shown.remark) == ("undefined", "no positive predictions")


def test_a_range_that_just_clears_zero_does_not_seem_to_touch_it():
    gap = Difference(difference=0.05, low=0.0003, high=0.1)
    assert say.difference("recall", gap) == ("+5 pts", "+0.03 to +10")


def test_a_printed_difference_lies_within_its_printed_range():
    between = [Metric(value=value, low=value - 0.004, high=value + 0.004) for value in (0.0292, 0.0297)]
    gap = Difference(difference=-0.0005, low=-0.0009, high=-0.0001)
    assert say.difference("brier", gap, between) == ("−0.001", "−0.0010 to −0.0001")


def test_long_labels_that_differ_at_the_end_stay_different():
    first, second = (shorten("x" * 200 + end, 12) for end in "AB")
    assert first != second
    assert len(first) < 30


@pytest.mark.parametrize(
    ("items", "total", "text"),
    [("abc", None, "a, b, and c"), ("abcd", None, "a, b, and 2 more"), ("ab", 3, "a, b, and 1 more")],
)
def test_a_list_names_one_more_item_if_it_can(items, total, text):
    assert say.listed(items, 2, total) == text
