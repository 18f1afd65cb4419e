"""What the usual report leaves out, and how it comes back."""

import json

import pytest

import reportgen
from reportgen.document import documents
from reportgen.document.contents import contents, section_names
from reportgen.document.first_page import first_page
from reportgen.document.text.subject import subject_of
from tests.document.examples import compared, evaluate, html, rare_event, restyled, scored, with_history


def sections(result, *names):
    return contents(subject_of(restyled(result, sections=list(names))))


def markdown(result):
    return documents(result, ["md"]).files["report.md"].decode()


def test_naming_a_section_gives_all_of_it_and_usual_keeps_the_rest_short():
    usual, every = sections(rare_event()), sections(rare_event(), "all")
    assert set(every) - set(usual) == {"confusion", "gains"}
    assert sections(rare_event(), *section_names()[2:]) == every
    assert sections(rare_event(), "usual", "gains", "methods") == usual | {
        name: every[name] for name in ("gains", "methods")
    }


def test_render_brings_a_part_back_and_leaves_the_result_as_it_was(tmp_path):
    page, stored = reportgen.render(rare_event(), tmp_path, format="html,json", sections="usual,gains")
    assert "Top 0.1%" in page.read_text("utf-8")
    assert json.loads(stored.read_bytes()) == rare_event().to_dict()


@pytest.mark.parametrize(
    "aim", [{"cost_fp": 1, "cost_fn": 20}, {"min_recall": 0.8}, {"min_precision": 0.9999}]
)
def test_costs_or_a_goal_leave_no_rival_rule(aim):
    result = evaluate(scored(), **aim)
    assert "Highest F1" not in str(sections(result)["thresholds"])
    assert "Highest F1" in str(sections(result, "thresholds")["thresholds"])


def test_a_limited_review_has_its_gains_but_not_for_a_handful_of_rows():
    gains = str(sections(evaluate(scored(), capacity=200))["gains"])
    assert "Top 1%" in gains
    assert "Top 0.1%" not in gains


@pytest.mark.parametrize("priority", ["balanced", "recall", "precision"])
def test_four_tiles_without_mcc(priority):
    result = evaluate({"y_true": list("abc") * 20, "y_pred": list("abb") * 20}, priority=priority)
    assert len(set(result.models[0].headline) - {"mcc"}) == 4


def test_a_one_off_report_misses_no_earlier_run_and_markdown_only_counts_what_passed():
    assert "no earlier run" not in html(rare_event()) + markdown(with_history(rare_event(), nights=0))
    assert "Scores not reversed" in html(rare_event())
    assert "Scores not reversed" not in markdown(rare_event())


def test_pictures_that_leave_page_one_follow_it():
    page = first_page(subject_of(rare_event()))
    assert page.pictures not in page.overflow
    assert page.pictures in list(page.shorter())[-1].overflow


def test_a_comparison_names_a_metric_once_and_no_small_p_value_beside_no_clear_difference():
    result = compared()
    doubtful = {"p_value": 0.02, "verdict": "no_clear_difference"}
    gaps = [gap.model_copy(update=doubtful) for gap in result.comparisons]
    undecided = [result.decisions[0].model_copy(update={"outcome": "undecided"})]
    changed = result.model_copy(update={"comparisons": gaps, "decisions": undecided})
    (table,) = sections(changed, "comparison")["comparison"].blocks
    assert len({row[0].text for row in table.rows}) == len(table.rows) > 5
    assert {(row[-3].text, row[-1].text) for row in table.rows} == {
        ("–", "undecided"),
        ("0.020", "unconfirmed"),
    }
    assert "could be chance" in table.note


def test_the_explorer_offers_no_advised_threshold_where_the_advice_is_to_keep():
    data, costs = scored(), {"cost_fp": 1, "cost_fn": 20}
    data["other"] = scored(gap=1.0)["y_score"]
    best = evaluate(data, score="y_score", **costs).advice.threshold
    for models in (["y_score"], ["y_score", "other"]):
        result = evaluate(data, score=models, threshold=best, **costs)
        assert result.advice.action == "keep"
        buttons = [
            text for one in sections(result, "explorer")["explorer"].blocks for _, text in one.shortcuts
        ]
        assert buttons[0].startswith("Today")
        assert not any("Advised" in text for text in buttons)
