"""The HTML in real Chromium."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from reportgen.rendering import index_page
from reportgen.result.index import IndexEntry
from tests.programs import need
from tests.rendering.examples import (
    DATE,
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

AXE = Path(__file__).parents[2] / ".tools/node_modules/axe-core/axe.min.js"
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
LONG = "W" * 200
PAGES = {
    "japanese": lambda: html(restyled(with_history(rare_event()), accent="#ffd700"), language="ja"),
    "compared": lambda: html(compared()),
    "long labels": lambda: html(
        multiclass([f"{LONG}{i}" for i in range(12)], title=LONG, notes=LONG, gate="mcc>=1")
    ),
    "regression": lambda: html(regression(1e9)),
    "index": lambda: index_page(
        [
            IndexEntry(
                name="a", documents=["a/report.html"], result=with_history(rare_event()), error=LONG, old=True
            ),
            IndexEntry(name=LONG, documents=[], result=regression(), delivery_error="No answer."),
        ],
        DATE,
        "en",
    ),
}


@pytest.fixture(scope="module")
def browser():
    chromium = need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page. Any console message, script error or request fails the test."""
    trouble, opened, path = [], [], tmp_path / "page.html"

    def open_page(text, **settings):
        path.write_text(text, "utf-8")
        opened.append(page := browser.new_page(**settings))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on(
            "request",
            lambda asked: asked.url.startswith(("data:", path.as_uri())) or trouble.append(asked.url),
        )
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in opened:
        page.close()
    assert trouble == []


@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_a_phone_and_has_no_serious_accessibility_fault(visit, name):
    page = visit(PAGES[name](), viewport={"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run: npm install --prefix .tools axe-core")
    page.evaluate(AXE.read_text("utf-8"))
    violations = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    assert [
        (v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")
    ] == []


def reading(page, name):
    return page.locator(f"[data-show={name}]").inner_text()


def assert_counts_are_those_of_the_option(page, data):
    model = evaluate(data, threshold=float(reading(page, "threshold"))).models[0]
    assert {name: int(reading(page, name).replace(",", "")) for name in dict(model.confusion)} == dict(
        model.confusion
    )
    for name in ("accuracy", "precision", "recall", "false_positive_rate"):
        value, shown = model.metrics[name].value, reading(page, name)
        assert shown == "undefined" if value is None else abs(float(shown[:-1]) - 100 * value) < 0.051


def test_the_explorer_follows_keyboard_and_mouse_with_exact_counts(visit):
    data = scored(prevalence=0.3)
    data["y_score"] = data["y_score"].round(2)  # so that many scores lie on the very thresholds
    page = visit(html(evaluate(data)))

    def drawn():
        dots = [dot.get_attribute("cx") for dot in page.locator(".explorer circle").all()]
        return page.locator(".explorer rect[fill='#1f5c9c']").count(), *dots

    assert reading(page, "threshold") == "0.5"
    before = drawn()
    for keys in (["ArrowLeft"] * 7, ["Home"], ["End"]):
        for key in keys:
            page.locator(".explorer input").press(key)
        assert_counts_are_those_of_the_option(page, data)
    page.locator("[data-chart=histograms]").click(position={"x": 60, "y": 50})
    assert 0.1 < float(reading(page, "threshold")) < 0.3
    assert_counts_are_those_of_the_option(page, data)
    assert len(before) == 3
    assert all(now != then for now, then in zip(drawn(), before, strict=True))


def test_the_page_reads_without_javascript(visit):
    page = visit(html(rare_event()), java_script_enabled=False)
    assert page.locator("#explorer").is_hidden()
    assert page.locator("#scores svg").first.is_visible()
    assert "slip through" in page.locator(".verdict").inner_text()
