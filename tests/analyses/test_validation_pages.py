"""The pages for a validator, in both languages."""

import datetime
import html
import re

import numpy as np
import pytest
from scipy.special import expit

import reportgen
from reportgen import document
from reportgen.document.contents import contents
from reportgen.document.text.catalog import messages
from reportgen.document.text.subject import subject_of
from reportgen.result.stored import result_from_dict

SECTIONS = {"about", "fairness", "credit", "clinical"}


def patients(rows=1500):
    random = np.random.default_rng(3)
    odds, group = random.normal(-1, 1.5, rows), random.choice(["<b>x", "y", "z"], rows, p=[0.4, 0.59, 0.01])
    return {
        "y_true": (random.random(rows) < expit(odds)) * 1,
        "y_score": expit(odds - 2 * (group == "<b>x")),
        "group": group,
        "part": random.choice(["train", "test"], rows, p=[0.3, 0.7]),
    }


def sections(result, language="en"):
    return contents(subject_of(result, language))


@pytest.fixture(scope="module")
def result():
    about = {"Intended use": "<i>triage</i>", "approved_on": datetime.date(2026, 1, 2), "version": 3}
    options = {"protected": "group", "appendix": ["credit", "clinical"], "split": "part", "threshold": 0.2}
    return result_from_dict(reportgen.evaluate(patients(), about=about, **options).to_dict())


def test_the_pages_say_what_they_must_and_never_fair(result):
    files = document.documents(result, ["html", "md"]).files
    page = files["report.html"].decode()
    text = html.unescape(re.sub(r"(?s)<(style|script).*?</\1>|<[^>]+>", " ", page))
    for phrase in ("too small to tell", "cannot both hold", "from those for “y”", "PSI", "Treat all"):
        assert phrase in text
    assert not re.search(r"(?i)\b(un)?fair\b|complian", text)
    assert "<i>triage" not in page and "<b>x" not in page
    assert "<i>triage</i>" in text
    assert "- **Approved on** 2026-01-02" in files["report.md"].decode()


def test_the_usual_keys_of_the_record_are_translated(result):
    built = sections(result, "ja")
    assert set(built) >= SECTIONS
    assert [term for term, _ in built["about"].blocks[0].items] == [
        "想定する用途",
        "Approved on",
        "バージョン",
    ]


def test_page_1_prints_a_gap_as_its_table_does(result):
    (note,) = (note for note in document.summary(result).findings if "<b>x" in note)
    table = sections(result)["fairness"].blocks[0]
    for value, row in zip(re.findall(r"\d[\d.]*%?", note), (table.rows[1], table.rows[0]), strict=False):
        assert value in [cell.text.removeprefix("▲\u00a0") for cell in row]


def test_none_appears_unless_asked_for():
    assert not SECTIONS & set(sections(reportgen.evaluate(patients(300), slice="group")))


def test_page_1_warns_where_treating_everyone_does_more_good():
    data = {name: patients()[name] for name in ("y_true", "y_score")}
    told = document.summary(
        reportgen.evaluate(data | {"y_score": data["y_score"] / 4}, appendix="clinical", threshold=0.1)
    )
    assert any(
        note.startswith("Warning") and "less good than treating everyone" in note for note in told.findings
    )


@pytest.mark.parametrize("language", ["en", "ja"])
def test_every_metric_of_a_disparity_has_its_own_sentence(language):
    catalog = messages(language)
    topics = [key.rpartition(".")[2] for key in catalog if key.startswith("fairness.topic.")]
    assert len(topics) == 8
    assert all(f"finding.disparity.{name}_{part}" in catalog for name in topics for part in ("title", "body"))


@pytest.mark.parametrize(
    "arrays",
    [
        {"truth": [0, 0, 0] * 2, "score": [0.1, 0.2, 0.9] * 2},
        {"truth": [0, 1, 0, 1] * 2, "score": [-2.0, 3.0, 1.0, 0.5] * 2},
        {"truth": [0, 1] * 40, "score": [0.5] * 80},
        {
            "truth": [0, 1] * 40,
            "score": {"a": np.linspace(0, 1, 80)},
            "prediction": {"b": np.arange(80) // 40},
        },
    ],
    ids=["one class", "margins", "one score", "scores beside labels"],
)
def test_awkward_data_still_gets_its_pages(arrays):
    group = ["g"] * len(arrays["truth"])
    built = sections(reportgen.evaluate(**arrays, protected=group, appendix=["credit", "clinical"]))
    assert set(built) >= SECTIONS - {"about"}
    assert "too little to compare" in built["fairness"].blocks[0].title


def test_a_missing_range_is_not_drawn_as_a_range_at_zero(result):
    def curve(**ends):
        stored = result.to_dict()
        for point in stored["models"][0]["decision_curve"]["points"]:
            benefit = point["net_benefit"]
            benefit |= {end: benefit[source] if source else None for end, source in ends.items()}
        return sections(result_from_dict(stored))["clinical"].blocks[1].halves[0].svg

    assert curve(low=None, high=None) == curve(low="value", high="value") != curve()
