import datetime
import gc
import logging
import os
import re
from collections import Counter

import matplotlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from reportgen.document import documents
from reportgen.document.output import fonts
from reportgen.records.measures import Metric
from reportgen.result import Result
from tests.arrays import result_of, rows_of
from tests.document.examples import (
    EVERY_GOAL,
    compared,
    evaluate,
    html,
    multiclass,
    rare_event,
    regression,
    restyled,
    scored,
    with_history,
)
from tests.strategies import TASK_NAMES, sample, seeds

MARKUP = "<script>x()</script>"


def visible(page):
    return " ".join(re.sub(r"<(style|script)>.*?</\1>|<[^>]+>", " ", page, flags=re.DOTALL).split())


@settings(max_examples=24)
@given(st.sampled_from(TASK_NAMES), seeds, st.sampled_from(["en", "ja"]))
def test_any_small_evaluation_renders_without_a_stray_value(task, seed, language):
    random, truth, outputs = sample(task, seed, models=1 + seed % 3)
    rows = random.permutation(len(truth))[: random.choice([1, 2, 5, len(truth)])]
    if task != "regression" and random.random() < 0.4:
        outputs[-1] = random.permutation(truth)
    given_rows = rows_of(
        task,
        truth[rows],
        *(output[rows] for output in outputs),
        slices=[random.integers(0, 3, len(rows))] * int(random.integers(2)),
        weight=random.lognormal(size=len(rows)) if random.random() < 0.4 else None,
        threshold=random.choice([0.5, 0, 7]),
    )
    goals = {key: EVERY_GOAL[key] for key in EVERY_GOAL if task == "binary" and seed % 2}
    result = result_of(given_rows, priority=str(random.choice(["balanced", "recall", "precision"])), **goals)
    files = documents(result, ["html", "md"], language=language).files
    text = visible(files["report.html"].decode()) + files["report.md"].decode()
    assert not re.search(r"\b(nan|inf)\b|(?<!out )\bNone[%.)]|\{\w+\}", text)


@pytest.mark.parametrize("scale", [1e-30, 1e-9, 1e15, 1e30])
def test_regression_in_any_unit_keeps_its_numbers_short(scale):
    text = visible(html(regression(scale, task="regression")))
    assert "less error than guessing" in text
    assert not re.search(r"[\d,.]{19}", text)


def test_users_text_stays_text():
    labels = [MARKUP, "{{ 7*7 }}", "$a_b_c$", "_other", 'x" id="y']
    page = html(
        multiclass(labels, title=MARKUP, unit=MARKUP, footer=MARKUP, notes=MARKUP, organisation=MARKUP)
    )
    assert MARKUP not in page
    assert 'id="y' not in re.sub(r"<text.*?</text>", "", page)
    assert all(label in visible(page) for label in ("{{ 7*7 }}", "$a_b_c$", "_other", "&lt;script&gt;x()"))


def test_the_page_is_one_small_file_with_unique_ids_and_working_links():
    page = html(compared())
    ids = Counter(re.findall(r' id="([^"]+)"', page))
    assert len(page.encode()) < 600_000
    assert max(ids.values()) == 1
    assert {link.removeprefix("#") for link in re.findall(r'(?:href|src)="(?!data:)([^"]+)"', page)} <= set(
        ids
    )


def test_a_stored_result_gives_the_same_page_whatever_the_caller_s_matplotlib_settings():
    stored = Result.model_validate_json(rare_event().model_dump_json())
    with matplotlib.rc_context({"lines.marker": "o", "text.usetex": True, "font.weight": "bold"}):
        under_their_settings = html(stored)
    assert under_their_settings == html(rare_event())


def test_rendering_leaves_the_process_as_it_was(pango):
    def state():
        return (
            dict(matplotlib.rcParams.copy()),
            gc.isenabled(),
            list(logging.getLogger("weasyprint").handlers),
            dict(os.environ),
        )

    before = state()
    documents(regression(), ["summary"])
    assert state() == before


def test_the_reader_is_told_what_is_weighted_inferred_clipped_rough_or_binned():
    data = scored(rows=500, prevalence=0.3)
    data["y_score"][np.argmax(data["y_true"])] = 0
    result = evaluate(data | {"w": np.arange(500) % 3 + 0.5}, weight="w")
    rough = {"brier": Metric(value=0.2, low=0.1, high=0.4, rough=True)}
    model = result.models[0]
    model = model.model_copy(update={"error_bounds": {"roc_auc": 3e-6}, "metrics": model.metrics | rough})
    text = visible(html(result.model_copy(update={"exact": False, "models": [model]})))
    for told in ("Counts are weighted", "Inferred --", "clipped for 1 row", "≈0.10–0.40", "ROC AUC ±3e-06"):
        assert told in text


@pytest.mark.parametrize(("classes", "shown"), [(3, False), (4, True)])
def test_top_3_accuracy_needs_more_than_three_classes(classes, shown):
    assert ("top-3 accuracy" in html(multiclass(list("abcd"[:classes]))).lower()) == shown


def test_a_threshold_that_gains_nothing_is_not_called_recommended():
    result = evaluate(scored(prevalence=0.5))
    best = next(choice for choice in result.models[0].thresholds if choice.recommended)
    text = visible(html(evaluate(scored(prevalence=0.5), threshold=float(best.printed))))
    assert "No other threshold is advised" in text
    assert "advised threshold is" not in text.partition("Formulas and methods")[0]


def test_only_the_sections_asked_for_appear():
    page = html(restyled(rare_event(), sections=["gains", "metrics"]))
    assert re.findall(r'<section id="(\w+)"', page) == ["metrics", "gains"]


def test_without_the_cjk_extra_the_warning_names_it(monkeypatch):
    found = fonts._package_folder
    monkeypatch.setattr(fonts, "_package_folder", lambda name: None if "cjk" in name else found(name))
    (warning,) = documents(multiclass(["犬", "猫", "鳥"]), ["html"]).warnings
    assert "犬 (U+72AC)" in warning
    assert "reportgen[cjk]" in warning


@pytest.mark.parametrize("example", [rare_event, compared])
def test_markdown_holds_a_table_that_a_parser_accepts(example):
    text = documents(example(), ["md"]).files["report.md"].decode()
    assert "<table>" in MarkdownIt().enable("table").render(text)


def test_markdown_escapes_users_text():
    result = multiclass(["a|b", "*c*", "d"], title="[x](http://e) @all <b> #12")
    text = documents(result, ["md"]).files["report.md"].decode()
    assert text.startswith("## \\[x\\](http:\u2060//e) @\u2060all \\<b\\> \\#\u206012\n")
    assert "| Macro F1 | " in text
    assert "a|b" not in text
    assert "*c*" not in text


def test_one_models_loss_in_a_slice_is_not_laid_at_the_others_door():
    topic = ["sums", "dates", "words"] * 200
    old = [int(own != "sums") for own in topic]
    new = [int(own == "words" or (own == "dates" and row % 5 > 0)) for row, own in enumerate(topic)]
    result = evaluate({"topic": topic, "old": old, "new": new}, grade=["old", "new"], slice="topic")
    page = documents(result, ["html"]).files["report.html"].decode()
    assert "By topic: clearly worse for “sums”, in “old” and “new”" in page
    assert "new: ▲ worse than the reference" in page


def test_the_day_of_the_run_has_its_year_if_the_data_is_of_another():
    days = [datetime.date(2016, 1, 1) + datetime.timedelta(day) for day in range(40)]
    data = {"day": days, "y_true": [day % 7 + day / 3 for day in range(40)], "y_pred": [9.5] * 40}
    result = evaluate(data, task="regression", time="day", as_of="2020-01-05")
    assert "(run on 5 Jan 2020)" in documents(result, ["html"]).files["report.html"].decode()


def test_the_change_since_the_last_run_says_that_it_is_not_at_the_production_rate():
    page = documents(with_history(evaluate(scored(), prevalence=0.001)), ["md"]).files["report.md"].decode()
    assert "These are on the rows as they are" in page
