import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from reportgen.document.text.wording import Words
from reportgen.nightly.history import History
from reportgen.nightly.show.lines import line_of
from reportgen.records.presentation import Presentation
from reportgen.runner.chronicles import chronicle_of
from tests.nightly.weeks import BAD, GOOD, chronicle, day
from tests.simulations import stories


def told(story):
    return [(event.kind, event.first.day, event.last.day, event.ongoing) for event in story.events]


@pytest.mark.parametrize("lag", [0, 3])
def test_events_and_squares_have_the_dates_of_the_data(lag):
    story = chronicle([*[GOOD] * 4, "failed", BAD, "failed", BAD, GOOD, BAD], lag=lag)
    assert told(story) == [
        ("lost", 5, 5, False),
        ("fall", 6, 8, False),
        ("lost", 7, 7, False),
        ("recovery", 9, 9, False),
        ("fall", 10, 10, True),
    ]
    assert [(each.day, each.night.date) for each in story.days() if each.status == "critical"] == [
        (day(n), day(n + lag)) for n in (6, 8, 10)
    ]


def test_a_level_that_was_accepted_is_no_recovery():
    story = chronicle([GOOD] * 4 + [BAD] * 4, accepted_on=(7, 5))
    assert told(story) == [("fall", 5, 6, False), ("accepted", 7, 7, False)]


def test_a_night_without_a_run_is_an_event_but_a_weekend_off_is_none():
    week = [GOOD] * 5 + [None] * 2
    assert told(chronicle(week * 2 + [GOOD, None, None, GOOD])) == [("no_run", 16, 17, False)]


@pytest.mark.parametrize(
    ("quality", "words", "action"),
    [
        (0.97, "Better model released", "Nothing to do."),
        (0.92, "neither clearly better nor worse", "Nothing to do."),
        (0.75, "Worse model released", "Consider undoing the release."),
    ],
)
def test_a_release_is_set_against_the_model_before_it(quality, words, action):
    story = chronicle([GOOD] * 5 + [replace(GOOD, name="v2", quality=quality)] * 3)
    line = line_of(story, Presentation(), Words("en"))
    (release,) = (each for each in line.events if each.event.kind == "release")
    assert words in " ".join([release.label, *release.sentences])
    assert line.step.action == action


def test_a_later_fall_is_not_held_against_a_release():
    story = chronicle([GOOD] * 5 + [replace(GOOD, name="v2")] * 3 + [replace(BAD, name="v2")] * 3)
    assert story.events[0].outcome.verdict == "no_clear_difference"


def test_errors_are_excused_only_where_they_grew_with_the_values():
    assert [stories.growth_told(1.3, worse, 4) for worse in (1, 1.15)] == [1, 0]


@pytest.mark.parametrize(("broken", "named"), [("one", "rightly"), ("all", "not")])
def test_a_group_is_named_only_if_the_input_moved_there_alone(broken, named):
    assert stories.group_told(broken, 1.0, 0.0, 5)[named] == 1


@pytest.mark.parametrize(
    "fixture",
    sorted(Path(__file__).parents[1].glob("fixtures/**/history.sqlite")),
    ids=lambda p: p.parent.name,
)
def test_an_earlier_releases_history_has_its_lines(fixture, tmp_path):
    shutil.copy(fixture, tmp_path)
    history = History(tmp_path)
    for name in history.names():
        entries = history.entries(name)
        line = line_of(chronicle_of(entries, entries[-1].date), Presentation(), Words("ja"))
        assert line.step.action
        assert any(event.kind == "fall" for event in line.chronicle.events) == any(
            "degraded" in entry.run.findings for entry in entries if entry.run
        )
