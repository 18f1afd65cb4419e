"""The HTML in real browsers."""

import io
import os
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread
from selenium.webdriver import ActionChains, Keys

from reportgen.nightly.history import Entry
from reportgen.nightly.show.digest import DigestPages
from reportgen.nightly.show.index import index_page
from tests.document import browsers
from tests.document.examples import (
    DATE,
    EVERY_GOAL,
    compared,
    evaluate,
    html,
    index_entry,
    multiclass,
    rare_event,
    regression,
    restyled,
    scored,
    with_history,
)
from tests.nightly.weeks import WEEKS, chronicle, digest

# Selenium's WebKit driver warns of its own call.
pytestmark = pytest.mark.filterwarnings("ignore:setting remote_server_addr")
AXE = Path(__file__).parents[2] / ".tools/node_modules/axe-core/axe.min.js"
LONG = "W" * 200
PAGES = {
    "japanese": lambda: html(restyled(with_history(rare_event()), accent="#ffd700"), language="ja"),
    "compared": lambda: html(compared(**EVERY_GOAL)),
    "long labels": lambda: html(
        multiclass([f"{LONG}{i}" for i in range(12)], title=LONG, notes=LONG, gate="mcc>=1")
    ),
    "regression": lambda: html(regression(1e9)),
    "digest": lambda: DigestPages(digest([chronicle(days, LONG) for days in WEEKS.values()]), None).html(
        {}, None
    ),
    "index": lambda: index_page(
        [
            index_entry("a", with_history(rare_event()), LONG),
            index_entry(LONG, regression(), owed=[Entry(LONG, DATE, None, None, (), "No answer.")]),
        ],
        DATE,
        "en",
    ),
}


EVERY_BROWSER = [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in browsers.NAMES]
everywhere = pytest.mark.parametrize("browser", EVERY_BROWSER, indirect=True)
in_chromium = pytest.mark.parametrize("browser", EVERY_BROWSER[:1], indirect=True)


@cache
def page_text(name):
    return PAGES[name]()


@pytest.fixture(scope="module")
def browser(request):
    with browsers.started(request.param) as driver:
        yield driver


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page. Any script error or request fails the test."""

    def open_page(text, width=760):
        browsers.show(browser, tmp_path, text, width)
        return browser

    yield open_page
    assert browser.execute_script("return trouble") == []


def find(page, selector):
    return page.find_element("css selector", selector)


def in_view(page, selector):
    page.execute_script("arguments[0].scrollIntoView({block: 'center'})", element := find(page, selector))
    return element


@everywhere
@pytest.mark.parametrize("name", PAGES)
def test_on_a_phone_only_a_confusion_matrix_scrolls_sideways(visit, name):
    page = visit(page_text(name), width=360)
    assert page.execute_script("return document.documentElement.scrollWidth") <= 360
    overflowing = """return [...document.querySelectorAll(".block:not(.matrix) > .scroll")]
        .filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.innerText.slice(0, 80))"""
    assert page.execute_script(overflowing) == []


@in_chromium
@pytest.mark.parametrize("name", PAGES)
def test_a_page_has_no_serious_accessibility_fault(visit, name):
    page = visit(page_text(name), width=360)
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run: npm install --prefix .tools axe-core")
    page.execute_script(AXE.read_text("utf-8"))
    violations = page.execute_script("return axe.run({resultTypes: ['violations']})")["violations"]
    assert [
        (v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")
    ] == []


def reading(page, name):
    return find(page, f"[data-show={name}]").get_property("textContent")


def threshold(page):
    return float(find(page, ".explorer [type=number]").get_property("value"))


def assert_counts_are_those_of_the_option(page, data):
    model = evaluate(data, threshold=threshold(page)).models[0]
    assert {name: int(reading(page, name).replace(",", "")) for name in dict(model.confusion)} == dict(
        model.confusion
    )
    for name in ("accuracy", "precision", "recall", "false_positive_rate"):
        value, shown = model.metrics[name].value, reading(page, name)
        assert shown == "undefined" if value is None else abs(float(shown[:-1]) - 100 * value) < 0.051


@everywhere
def test_the_explorer_follows_keyboard_and_mouse_with_exact_counts(visit):
    data = scored(prevalence=0.3)
    data["y_score"] = data["y_score"].round(2)  # so that many scores lie on the very thresholds
    page = visit(html(evaluate(data)))

    def drawn():
        bars = page.find_elements("css selector", ".explorer rect[fill='#1f5c9c']")
        return len(bars), find(page, ".explorer circle").get_dom_attribute("cx")

    assert threshold(page) == 0.5
    before = drawn()
    in_view(page, ".explorer h3").click()  # WebKit gives a frame the focus only after a click in it
    page.execute_script("arguments[0].focus()", in_view(page, ".explorer [type=range]"))
    for keys in (Keys.LEFT * 7, Keys.HOME, Keys.END):
        earlier = threshold(page)
        ActionChains(page).send_keys(keys).perform()
        assert threshold(page) != earlier
        assert_counts_are_those_of_the_option(page, data)
    chart = in_view(page, "[data-chart=histograms]")
    ActionChains(page).move_to_element_with_offset(chart, -chart.size["width"] // 4, 0).click().perform()
    assert 0.1 < (clicked := threshold(page)) < 0.3
    assert all(now != then for now, then in zip(drawn(), before, strict=True))
    ActionChains(page).send_keys(Keys.RIGHT).perform()
    assert threshold(page) > clicked
    assert_counts_are_those_of_the_option(page, data)


@everywhere
def test_the_explorer_reaches_the_recommended_and_a_typed_threshold_with_their_costs(visit):
    data, costs = scored(), {"cost_fp": 1, "cost_fn": 20}
    result = evaluate(data, **costs)
    page, choice = visit(html(result)), next(c for c in result.models[0].thresholds if c.recommended)
    in_view(page, ".explorer button:last-of-type").click()
    assert (threshold(page), float(reading(page, "cost").replace(",", ""))) == (
        float(choice.printed),
        choice.cost,
    )
    find(page, ".explorer [type=number]").send_keys(Keys.END, Keys.BACKSPACE * 12, "0.2", Keys.ENTER)
    assert (threshold(page), reading(page, "remark")) == (0.2, "")
    assert (
        float(reading(page, "cost").replace(",", "")) == evaluate(data, threshold=0.2, **costs).models[0].cost
    )


@everywhere
def test_arrow_keys_in_the_explorers_box_move_by_one_stop(visit):
    page = visit(html(evaluate(scored(prevalence=0.5))))
    in_view(page, ".explorer h3").click()
    box, start = in_view(page, ".explorer [type=number]"), threshold(page)
    box.send_keys(Keys.UP)
    assert start < threshold(page) < start + 0.02
    box.send_keys(Keys.DOWN, Keys.DOWN)
    assert start - 0.02 < threshold(page) < start


@in_chromium
def test_the_explorer_names_the_prices_and_its_left_end_flags_everything(visit):
    page = visit(html(evaluate(scored(), prevalence=0.01234, cost_fp=3, cost_fn=70, currency="USD")))
    in_view(page, ".explorer [type=range]").send_keys(Keys.HOME)
    shown = [reading(page, name) for name in ("fn", "tn", "recall", "false_positive_rate")]
    assert shown == ["0", "0", "100.0%", "100.0%"]
    assert "at $3 for a false alarm and $70 for a miss" in find(page, ".explorer .note").text


@in_chromium
def test_on_a_phone_no_word_or_number_is_broken(visit):
    data = scored(prevalence=0.3) | {"status": ["separated", "widowed", "cohabiting", "married"] * 1000}
    page = visit(html(evaluate(data, protected="status", sections="all")), width=360)
    broken = """const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
        const found = [];
        while (texts.nextNode()) {
          const text = texts.currentNode;
          if (text.parentElement.closest("svg, .stacks thead")) continue;
          for (const word of text.data.matchAll(/[\\d.,]+–[\\d.,]+|[a-z]+/gi)) {
            const range = new Range();
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) found.push(word[0]);
          }
        }
        return found"""
    assert page.execute_script(broken) == []


@in_chromium
@pytest.mark.parametrize(
    ("classes", "width", "scrolls"), [(10, 360, True), (3, 390, False), (10, 760, False)]
)
def test_a_matrix_that_scrolls_says_so(visit, classes, width, scrolls):
    page = visit(html(multiclass(list("abcdefghij"[:classes]), sections="confusion")), width=width)
    box = find(page, ".matrix .scroll")
    assert (box.get_property("scrollWidth") > box.get_property("clientWidth") + 1) == scrolls
    assert any(hint.is_displayed() for hint in page.find_elements("css selector", ".swipe")) == scrolls


@in_chromium
def test_a_finger_that_scrolls_leaves_the_threshold_and_sliders_have_their_own_names(visit):
    page = visit(page_text("compared"), width=390)
    before, chart = threshold(page), in_view(page, "[data-chart=histograms]")
    moved = "arguments[0].dispatchEvent(new PointerEvent('pointermove', {buttons: 1, ...arguments[1]}))"
    page.execute_script(moved, chart, {"pointerType": "touch", "clientX": 40})
    assert threshold(page) == before
    page.execute_script(moved, chart, {"pointerType": "mouse", "clientX": 40})
    assert threshold(page) != before
    sliders = page.find_elements("css selector", "[type=range]")
    assert len({slider.get_dom_attribute("aria-label") for slider in sliders}) == len(sliders) == 2


@in_chromium
def test_charts_keep_a_light_ground_when_dark_mode_is_forced(browser, tmp_path):
    (tmp_path / "page.html").write_text(page_text("compared"), "utf-8")
    browser.execute_cdp_cmd("Emulation.setAutoDarkModeOverride", {"enabled": True})
    try:
        browser.get((tmp_path / "page.html").as_uri())
        text, chart = (
            np.median(imread(io.BytesIO(in_view(browser, part).screenshot_as_png))[..., :3])
            for part in (".verdict", "#gains svg")
        )
    finally:
        browser.execute_cdp_cmd("Emulation.setAutoDarkModeOverride", {})
    assert text < 0.2 and chart > 0.9


@in_chromium
def test_the_page_reads_without_javascript(browser, tmp_path):
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        browsers.show(browser, tmp_path, html(rare_event()), 760)
        assert not find(browser, "#explorer").is_displayed()
        assert find(browser, "#scores svg").is_displayed()
        assert "Set the threshold" in find(browser, ".verdict").text
    finally:
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})
