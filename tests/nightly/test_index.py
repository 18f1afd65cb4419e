import datetime
import re

import pytest

from reportgen.nightly.run import Run
from reportgen.nightly.show.index import IndexEntry, index_page
from reportgen.nightly.status import status_of
from tests.document.examples import DATE, counted, evaluate, rare_event, scored
from tests.document.examples import index_entry as entry
from tests.nightly.weeks import BAD, DEAD, GOOD, chronicle


def lines(page):
    """The words of each model's line."""
    rows = re.findall(r"(?s)<tr data-status.*?</tr>", re.sub(r'<span class="late".*', "", page))
    return [" ".join(re.sub(r"<[^>]*>", "", row).split()) for row in rows]


def page_of(story):
    return index_page([IndexEntry(story, None)], story.date, "en")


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
    page = index_page([entry("a #1", rare_event(), error="No file.")], DATE.replace(day=5), "en")
    assert 'href="a%20%231/report.html"' in page
    assert "date from 1 January 2026" in page


def test_a_model_that_was_dead_this_week_is_not_badged_as_if_nothing_had_happened():
    week = [GOOD] * 4 + [DEAD] * 2 + [GOOD]
    (line,) = lines(page := page_of(chronicle(week)))
    assert "Recovered Nothing to do now. No better than guessing from 5 Jan to 6 Jan." in line
    assert 'aria-label="Trend over 7 runs' in page
    assert "Nothing new Nothing to do." in lines(page_of(chronicle(week + [GOOD] * 6)))[0]


def test_a_failed_night_does_not_hide_a_decline():
    (line,) = lines(page_of(chronicle([GOOD] * 4 + [BAD] * 2 + ["failed"])))
    assert "Find out why its data did not come. No report on 7 Jan. Clearly worse since 5 Jan." in line


@pytest.mark.parametrize(
    ("options", "number"),
    [
        ({}, "ROC AUC 0.9"),
        ({"cost_fp": 1, "cost_fn": 20, "currency": "USD"}, "Cost of mistakes $"),
        ({"min_precision": 0.5}, "Precision"),
        ({"gate": ["accuracy>=0.1", "recall>=0.99"]}, "Recall"),
    ],
)
def test_the_number_is_the_one_that_the_model_is_judged_on(options, number):
    assert (
        number in lines(index_page([entry("a", evaluate(scored(), threshold=0.5, **options))], DATE, "en"))[0]
    )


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


def test_a_run_is_overdue_by_its_own_pace_and_one_made_by_hand_never_is():
    days = {"daily": (12, 13, 14), "weekly": (0, 7, 14), "by hand": (2, 3, 14), "once": (14,)}

    def overdue(later):
        stories = {
            name: chronicle([GOOD if n in own else None for n in range(15 + later)])
            for name, own in days.items()
        }
        return [name for name, story in stories.items() if story.status == "overdue"]

    assert [overdue(later) for later in (1, 6, 10)] == [[], ["daily"], ["daily", "weekly"]]


def test_the_readers_clock_watches_only_runs_that_were_made_on_their_dates():
    live, replayed = (chronicle([GOOD] * 3, recorded=DATE + datetime.timedelta(days)) for days in (2, 90))
    assert 'data-fresh-until="2026-01-05"' in page_of(live)
    assert "Overdue" not in page_of(replayed) + page_of(chronicle([GOOD]))


def test_in_japanese_a_failure_leads_with_japanese():
    page = index_page([entry("a", None, error="No file.", failure="no_input")], DATE, "ja")
    assert re.search(
        r'入力データが見つかりません。\s*<details><summary>[^<]+</summary><span lang="en">No file', page
    )
