import re
from pathlib import Path
from string import Formatter
from typing import get_args

import pytest

import reportgen
from reportgen.document.text.catalog import TEMPLATES, known_language, languages, messages
from reportgen.engine.features import analyses, tasks
from reportgen.engine.judging import challenges, rules
from reportgen.nightly import measure as history
from reportgen.records.decisions import Comparison
from reportgen.records.findings import EVIDENCE
from reportgen.records.gates import FIRST_NIGHT, GateReason
from reportgen.records.measures import GapVerdict, NoIntervalReason, Severity, UndefinedReason
from reportgen.records.source import DropReason, Source
from reportgen.records.thresholds import ThresholdRule
from reportgen.registry import SECTIONS

PACKAGE = Path(reportgen.__file__).parent
CODES = [rule.code for rule in (*challenges(), *rules(), *history.RULES)]


def placeholders(language):
    """By key, without the singular forms, which a language need not have."""
    return {
        key.removesuffix(".other"): {name for _, name, _, _ in Formatter().parse(text) if name}
        for key, text in messages(language).items()
        if not key.endswith(".one")
    }


def found_in(pattern, paths):
    return {key for path in paths for key in re.findall(pattern, path.read_text("utf-8"))}


@pytest.mark.parametrize("language", sorted(set(languages()) - {"en"}))
def test_catalogs_have_the_same_keys_and_placeholders(language):
    assert placeholders(language) == placeholders("en")


def test_everything_that_a_result_can_hold_has_words():
    kinds = {
        "undefined": get_args(UndefinedReason),
        "no_interval": get_args(NoIntervalReason),
        "dropped": get_args(DropReason),
        "rule": get_args(ThresholdRule),
        "gate_reason": get_args(GateReason),
        "comparison": get_args(GapVerdict),
        "level": get_args(Severity),
        "method": get_args(Comparison.model_fields["method"].annotation),
        "positive_rule": get_args(get_args(Source.model_fields["positive_rule"].annotation)[0]),
        "skipped": found_in(r'Skipped\("(\w+)"', PACKAGE.rglob("*.py")) | set(FIRST_NIGHT),
        "section": SECTIONS,
        "finding": [f"{code}.{part}" for code in CODES for part in ("passed", "flagged", "topic")],
        "metric": [
            f"{name}.{part}"
            for owner in (*tasks().values(), *analyses().values())
            for name in (metric.name for metric in owner.metrics)
            for part in ("name", "inline", "gloss", "meaning", "formula")
        ],
    }
    assert all(kinds.values())
    assert {f"{kind}.{name}" for kind, names in kinds.items() for name in names} <= set(placeholders("en"))
    assert set(EVIDENCE) == set(CODES)


def test_every_key_that_the_code_spells_out_exists():
    used = found_in(r"""say\(\s*["']([\w.]+\w)["']""", [*PACKAGE.rglob("*.py"), *TEMPLATES.rglob("*.j2")])
    assert len(used) > 200
    assert used - {key.removeprefix("with_baseline.") for key in placeholders("en")} == set()


def test_japanese_has_recall_as_coverage_and_precision_as_exactness():
    japanese = messages("ja")
    assert "網羅性" in japanese["metric.recall.meaning"]
    assert "正確性" in japanese["metric.precision.meaning"]


def test_a_language_is_known_however_its_tag_is_spelt():
    assert {known_language(tag) for tag in ("ja", "JA", "ja-JP", "ja_JP")} == {"ja"}
