import re

from reportgen.rendering import index_page
from reportgen.result.index import IndexEntry
from tests.rendering.examples import DATE, counted, rare_event, with_history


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
