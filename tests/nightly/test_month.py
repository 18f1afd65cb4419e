"""The simulated month: what it finds on which night, and its site as the team uses it in a browser."""

import warnings
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from selenium.webdriver.support.wait import WebDriverWait

from reportgen.nightly.show.index import IndexEntry, index_page
from tests.document import browsers
from tests.document.examples import page_texts
from tests.nightly.weeks import BAD, GOOD, chronicle, day
from tests.simulations import month

pytestmark = pytest.mark.xdist_group("month")
FORMATS = {27: "html,pdf", 28: "html", 29: "html", 30: "html"}


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("month")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(demand|churn): .*does not exist")
        return folder, list(month.replay(folder, lambda night: FORMATS.get(night, "json"), digests_from=30))


@pytest.fixture(scope="module")
def chromium():
    with browsers.started("chromium") as driver:
        yield driver


@pytest.fixture
def visit(replayed, chromium):
    """Open one of the month's pages, without JavaScript unless asked."""

    def open_page(path, width=1366, height=650, scripts=False):
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        chromium.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        chromium.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        chromium.get((replayed[0] / path).as_uri())
        return chromium

    return open_page


def find(page, selector):
    return page.find_element("css selector", selector)


def follow(page, selector):
    """The line under the title of the report that the link leads to."""
    before = page.current_url
    find(page, selector).click()
    WebDriverWait(page, 60).until(lambda _: page.current_url != before)
    return find(page, ".description").text


def test_the_month_speaks_on_the_nights_it_should(replayed):
    folder, batches = replayed
    nights = defaultdict(list)
    for batch in batches:
        for change in month.changes(batch):
            nights[": ".join(change)].append(batch.date.day)
    assert nights == {
        "fraud: awaiting the truth": [1, 2, 3],
        "fraud: release": [17],
        "fraud: input_shift amount (early)": list(range(24, 31)),
        "fraud: degraded": list(range(27, 31)),
        "fraud: input_shift amount": list(range(27, 31)),
        "churn: stale_data": [9],
        "churn: failed": [17],
        "churn: degraded": [26],
        "demand: score_shift": list(range(22, 29)),
        "demand: target_shift": list(range(22, 30)),
        "demand: failed": [30],
    }
    told = {
        "fraud/report.html": (
            "A required check failed: Worse than earlier runs.",
            "mostly in channel “app”",
            "input “amount” changed too",
            "That is 100% in channel “app”",
            "The input “amount”, usually and on 27 Jun",
            "truth of 5 rows",
            "“v2” replaced “v1”; the threshold went from 0.2 to 0.25. It is neither clearly better nor worse",
        ),
        "churn/report.html": (">Stale data<", ">No report<", ">Clearly worse<", ">Recovered<", "line breaks"),
        "demand/report.html": ("Its errors grew only because the actual values did.",),
        "digest.html": ("“Simulated: card fraud” needs a decision.", "churn” had trouble and has recovered."),
    }
    assert [
        words for path, own in told.items() for words in own if words not in (folder / path).read_text()
    ] == []


def test_the_team_steps_between_nights_without_javascript(visit):
    page = visit("index.html", width=360)
    assert follow(page, ".lines [data-status=gate_failed] .model a").startswith("Data of 27 June")
    assert find(page, ".nights").rect["y"] < 20
    assert page.execute_script("return document.documentElement.scrollWidth") <= 360
    steps = ("[rel=prev]", "[rel=prev]", "[rel=prev]", "[rel=next]", ".latest")
    assert [follow(page, f".nights {step}").split()[2] for step in steps] == ["26", "25", "24", "25", "27"]
    follow(page, ".nights [rel=prev]"), follow(page, ".nights .up")
    assert find(page, "h1").text == "Model evaluations"


@pytest.mark.parametrize(
    ("path", "link"),
    [
        ("index.html", ".lines [data-status=gate_failed] .night"),
        ("index.html", ".gate_failed a[aria-label^='24 June']"),
        ("fraud/report.html", ".finding .night"),
        ("fraud/2026-06-29/report.html", ".events .night"),
        ("digest.html", ".event .night"),
    ],
)
def test_with_late_truth_worse_since_24_june_leads_to_that_nights_decline(visit, path, link):
    page = visit(path)
    assert follow(page, link).startswith("Data of 24 June")
    assert "clearly worse" in find(page, ".verdict").text


def test_an_earlier_nights_pdf_opens_beside_its_page_under_its_own_name(visit):
    page = visit("fraud/2026-06-27/report.html")
    tab, address, link = page.current_window_handle, page.current_url, find(page, ".nights .pdf")
    pdf = Path(unquote(urlparse(link.get_property("href")).path))
    link.click()
    WebDriverWait(page, 60).until(lambda _: len(page.window_handles) == 2)
    assert (page.current_window_handle, page.current_url) == (tab, address)
    assert pdf.name == "fraud-2026-06-24.pdf"
    assert "Data of 24 June 2026" in page_texts(pdf.read_bytes())[0]
    page.switch_to.window(next(other for other in page.window_handles if other != tab))
    page.close()
    page.switch_to.window(tab)


def test_after_a_failed_run_the_standing_report_says_first_that_it_is_old(visit):
    page = visit("demand/report.html", width=360)
    mark = find(page, ".alarm")
    assert (
        "This report is old. The latest run, for 30 June 2026, made no report. Its data was not" in mark.text
    )
    assert mark.rect["y"] < find(page, ".verdict").rect["y"] < 650
    assert "Fresh data" not in find(page, "main").text
    assert "This report is old" not in find(visit("demand/2026-06-29/report.html"), "main").text


@pytest.mark.parametrize("language", ["en", "ja"])
def test_three_models_fit_a_phones_first_screen_and_fifteen_a_laptops(visit, tmp_path, language):
    story = chronicle([GOOD] * 4 + [BAD] * 2, "Simulated: card fraud")
    (tmp_path / "index.html").write_text(index_page([IndexEntry(story, None)] * 15, story.date, language))
    for path, width, models in (
        ("index.html", 360, 3),
        (tmp_path / "index.html", 360, 3),
        (tmp_path / "index.html", 1366, 15),
    ):
        last = find(visit(path, width), f".lines tbody tr:nth-child({models})").rect
        assert last["y"] + last["height"] <= 650


@pytest.mark.parametrize(("now", "badge"), [("2026-01-05", "Nothing new"), ("2026-01-07", "Overdue")])
def test_the_readers_clock_shows_that_the_job_has_stopped(visit, tmp_path, now, badge):
    story = chronicle([GOOD] * 3, recorded=day(3))
    clock = (
        f"<script>Date = class extends Date {{ constructor(at = '{now}T12:00') {{ super(at) }} }}</script>"
    )
    (tmp_path / "index.html").write_text(
        index_page([IndexEntry(story, None)], story.date, "en").replace("<title>", clock + "<title>", 1)
    )
    page = visit(tmp_path / "index.html", scripts=True)
    assert (find(page, ".lines .status").text, find(page, ".tally").text) == (badge, f"{badge} 1")
