import datetime
import re

from reportgen.nightly.run import Run
from reportgen.nightly.show.index import index_page
from reportgen.nightly.status import IndexEntry, RunMark, status_of
from tests.document.examples import DATE, counted, rare_event, with_history


def entry(name, result, **fields):
    return IndexEntry(name=name, documents=[f"{name}/report.html"] * bool(result), result=result, **fields)


def test_trouble_comes_first():
    entries = [
        entry("fine", counted(40, 1, 2, 71)),
        entry("useless", counted(0, 3, 0, 97)),
        entry("gated", counted(40, 1, 2, 71, gate="recall>=0.99")),
        entry("missing", None, error="The file <in>.csv does not exist."),
    ]
    page = index_page(entries, DATE, "en")
    assert re.findall(r'class="entry (\w+)', page) == ["failed", "gate_failed", "critical", "fine"]
    assert "The file &lt;in&gt;.csv does not exist." in page
    assert "finds none of the 3" in page
    assert re.search(r'Requirement not met[^<]+<span class="quiet">It is 9\d', page)


def test_old_documents_stay_linked_and_carry_their_date():
    page = index_page([entry("a #1", rare_event(), error="No file.", old=True)], DATE.replace(day=5), "en")
    assert 'href="a%20%231/report.html"' in page
    assert "date from 1 January 2026" in page


def test_earlier_runs_give_a_trend_line():
    plain, remembered = (
        index_page([entry("a", r)], DATE, "en") for r in (rare_event(), with_history(rare_event()))
    )
    assert "Trend over" not in plain
    assert 'aria-label="Trend over 11 runs' in remembered


def statuses(entries, days_later=0):
    return re.findall(r'class="entry (\w+)', index_page(entries, DATE + datetime.timedelta(days_later), "en"))


def marks(*ages):
    return [RunMark(date=DATE - datetime.timedelta(age), status="fine") for age in ages]


def test_imbalance_and_standing_warnings_do_not_colour_the_badge_but_new_ones_do():
    run = Run.of(rare_event())

    def having(*codes, dropped=0):
        return run.model_copy(
            update={"findings": dict.fromkeys(codes, "warning"), "dropped": {"missing_truth": dropped}}
        )

    assert status_of(having("class_imbalance"), []) == "fine"
    assert status_of(having("weak_slice"), [having()]) == "warning"
    assert status_of(having("weak_slice"), [having("weak_slice"), having()]) == "fine"
    assert status_of(having("input_shift"), [having("input_shift")]) == "warning"
    assert status_of(having("rows_dropped", dropped=900), [having("rows_dropped", dropped=100)]) == "warning"
    assert "Imbalanced classes" in index_page([entry("a", rare_event())], DATE, "en")


def test_a_run_is_overdue_by_its_own_pace():
    daily, weekly = (entry("a", rare_event(), runs=runs) for runs in (marks(2, 1, 0), marks(14, 7, 0)))
    assert [statuses([daily, weekly], days) for days in (1, 6, 10)] == [
        ["fine", "fine"],
        ["overdue", "fine"],
        ["overdue", "overdue"],
    ]


def test_in_japanese_a_failure_leads_with_japanese():
    page = index_page([entry("a", None, error="No file.", failure="no_input")], DATE, "ja")
    assert re.search(
        r'入力データが見つかりません。\s*<details><summary>[^<]+</summary><span lang="en">No file', page
    )
