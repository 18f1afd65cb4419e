import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.plots.axis import linear, logarithmic
from reportgen.plots.canvas import own_settings
from reportgen.plots.distributions import score_histograms
from reportgen.plots.lines import Line, line_chart
from reportgen.plots.panel import HEIGHT, WIDTH
from reportgen.plots.style import FONT_SIZE, OUTCOMES, ems, legible, series
from reportgen.records.classification import ScoreHistogram


def plain(ticks):
    return [f"{tick:g}" for tick in ticks]


UNIT = linear("title", [0, 1], plain)


@pytest.fixture(autouse=True)
def _settings():
    with own_settings():
        yield


def text_boxes(svg):
    boxes = {}
    for node in ElementTree.fromstring(svg).iterfind(".//{*}text"):
        width, y = ems(node.text) * FONT_SIZE, float(node.get("y"))
        anchor = re.search(r"text-anchor: (\w+)|$", node.get("style"))[1]
        left = float(node.get("x")) - width * {"middle": 0.5, "end": 1}.get(anchor, 0)
        boxes[node.text] = (left, y - FONT_SIZE * 0.75, left + width, y)
    return boxes


@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=3))
def test_an_axis_holds_its_values_between_a_few_ticks(values):
    axis = linear("", values, plain)
    assert 2 <= len(axis.ticks) <= 9
    slack = (axis.high - axis.low) * 1e-6
    assert axis.low - slack <= min(values) <= max(values) <= axis.high + slack
    assert (axis.fraction(axis.low), axis.fraction(axis.high)) == (0, 1)


def test_a_logarithmic_axis_puts_zero_on_its_edge():
    axis = logarithmic("", 0.03, plain)
    assert [axis.fraction(value) for value in (0, 0.1, 1)] == pytest.approx([0, 0.5, 1])


def test_labels_of_six_close_lines_stay_apart_and_inside():
    names = [f"a long model name {i}" for i in range(6)]
    lines = [Line([0, 0.1, 1], [0, 0.8 + i / 100, 1], series(i), name) for i, name in enumerate(names)]
    found = text_boxes(line_chart(UNIT, UNIT, lines))
    boxes = [found[name] for name in names]
    for index, (left, top, right, bottom) in enumerate(boxes):
        assert 0 <= left < right <= WIDTH
        assert 0 <= top < bottom <= HEIGHT
        assert all(right <= a or c <= left or bottom <= b or d <= top for a, b, c, d in boxes[:index])


@pytest.mark.parametrize("label", ["$a_b_c$", "_other", "<b>1.23456</b>", "犬"])
def test_a_label_is_drawn_as_it_is(label):
    assert label in text_boxes(line_chart(UNIT, UNIT, [Line([0, 1], [0, 1], series(0), label)]))


@pytest.mark.parametrize(
    ("threshold", "coloured"), [(0.5, {"tp", "tn"}), (0.51, {"fn", "tn"}), (0.49, {"tp", "fp"})]
)
def test_a_score_at_the_threshold_is_drawn_as_flagged(threshold, coloured):
    histogram = ScoreHistogram(
        edges=[0, 0.49, 0.5, 0.51, 1], positives=[0, 0, 5, 0, 0], negatives=[0, 5, 0, 0, 0]
    )
    labels = dict.fromkeys([*OUTCOMES, "positives", "negatives", "threshold"], "text")
    svg = score_histograms(histogram, threshold, UNIT, labels)
    # Each colour is there once as a key, and once more if it has bars.
    assert {name for name, colour in OUTCOMES.items() if svg.count(colour) == 2} == coloured


def test_only_pale_colours_are_darkened():
    assert legible("#1d5fa8") == "#1d5fa8"
    assert legible("#ffffff") < "#767676"  # the palest grey that WCAG allows on white
