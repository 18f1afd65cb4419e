"""The report is checked where it gives its advice, and no option is taken in vain."""

import re
import warnings

import numpy as np
import pytest

from reportgen.document.blocks import Pair, Table
from reportgen.document.contents import contents
from reportgen.document.first_page import first_page
from reportgen.document.text.subject import subject_of
from reportgen.errors import InputError
from reportgen.records.presentation import Presentation
from tests.laws.worlds import World, binary, differences, result_in, world_of

pytestmark = pytest.mark.xdist_group("laws")
ONLY_COUNTS = Presentation(sections=["confusion", "thresholds"])
BINARY = [seed for seed in range(220) if "score" in world_of(seed).options]


def test_running_again_as_advised_finds_nothing_new():
    moved = [
        seed for seed in BINARY if result_in(seed).advised and result_in(seed).advice.action != "withheld"
    ]
    assert len(moved) >= 12
    for seed in moved:
        first = result_in(seed)
        advice = first.advice
        again = world_of(seed).changed(threshold=f"{advice.model}={advice.threshold!r}").result()

        def found(result, model=advice.model):
            return {
                (f.code, f.evidence.get("slice"))
                for f in result.findings
                if f.model in (None, model) and f.setting != "today"
            }

        assert found(again) <= found(first), seed
        assert (again.advice.model, again.advice.threshold) == (advice.model, advice.threshold), seed
        staying = "withheld" if first.as_advised.models[0].is_worthless else "keep"
        assert again.advice.action == ("switch" if advice.action == "switch" else staying), seed


@pytest.mark.parametrize("seed", range(10))
def test_a_production_rate_equals_rows_reweighted_to_it(seed):
    random, rate = np.random.default_rng(seed), (0.02, 0.4)[seed % 2]
    world = binary(random, 3000, [1, 2][: 1 + seed % 2]).changed(prevalence=None, volume=None)
    columns = {
        "g": random.choice(list("ab"), 3000),
        "part": np.where(np.arange(3000) < 2000, "test", "train"),
    }
    world = world.changed(
        columns | {"x": world.data["m0"].round(2)},
        protected="g",
        split="part",
        features="x" if seed < 3 else None,
    )
    truth = world.data["y_true"]
    share = truth[:2000].mean()
    weight = np.where(truth, rate / share, (1 - rate) / (1 - share))
    at_rate = world.changed(prevalence=rate).result().as_advised
    reweighted = world.changed({"w": weight}, weight="w").result().as_advised
    beside_the_numbers = ("/source/", "/weighted", "/production", "/projected", "/advised", "alerts_per_1000")
    # Which half of the rows is searched follows from their values, and a weight is one of them.
    assert differences(at_rate, reweighted, *beside_the_numbers, "/segment_search/") == []


OTHERWISE = {
    "priority": "recall",
    "rare_share": 1,
    "min_difference": 0.123,
    "min_recall": 0.123,
    "capacity": 7,
    "prevalence": 0.123,
    "volume": "7/day",
    "threshold": 0.123,
    "decide_on": "mcc",
    "score_kind": "margin",
    "class_names": {"1": "one"},
    "better": "lower",
    "order": "2,1,0",
    "sheet": "Sheet2",
    "encoding": "cp932",
    "appendix": "clinical",
    "lag": 2,
}
ONE_OF_EACH_KIND = {
    "scores": World({"y_true": np.arange(90) % 3 == 0, "m0": np.arange(90) % 7 / 7}, {"score": "m0"}),
    "labels": World({"y_true": np.arange(90) % 3 == 0, "m0": np.arange(90) % 2 == 0}, {"prediction": "m0"}),
    "classes": World(
        {"y_true": np.arange(90) % 7 % 3, "m0": np.arange(90) % 3}, {"prediction": "m0", "task": "multiclass"}
    ),
    "steps": World(
        {"y_true": np.arange(90) % 7 % 3, "m0": np.arange(90) % 3}, {"prediction": "m0", "task": "ordinal"}
    ),
    "numbers": World({"y_true": np.arange(90) / 7, "m0": np.arange(90) / 8}, {"prediction": "m0"}),
    "marks": World({"m0": np.arange(90) / 8}, {"grade": "m0"}),
}


@pytest.mark.parametrize("kind", ONE_OF_EACH_KIND)
def test_every_option_changes_the_result_or_warns(kind):
    world = ONE_OF_EACH_KIND[kind]
    plain = world.result()
    for name, value in OTHERWISE.items():
        with warnings.catch_warnings(record=True) as told:
            warnings.simplefilter("always")
            try:
                result = world.changed(**{name: value}).result()
            except InputError:
                continue
        is_changed = bool(differences(plain, result, "/source/settings", "/idle_options"))
        is_named = any(f"--{name.replace('_', '-')} has no effect" in str(each.message) for each in told)
        assert is_changed != is_named, name
        assert is_changed or result.source.settings == plain.source.settings, name


def number(cell):
    return float(re.sub(r"[^\d.]", "", cell.text))


def tables_of(blocks):
    for block in blocks:
        yield from tables_of(block.halves) if isinstance(block, Pair) else [block] * isinstance(block, Table)


def test_every_printed_table_adds_up():
    seen = set()
    for seed in BINARY:
        subject = subject_of(result_in(seed))
        classes, costs = subject.advised.result.truth.classes, subject.result.costs
        if subject.result.rows < 300 or min(share.amount for share in classes) < 10:
            continue
        page, total = (
            first_page(subject),
            round(sum(share.amount for share in subject.result.in_production.truth.classes)),
        )
        sections = contents(subject_of(result_in(seed).model_copy(update={"presentation": ONLY_COUNTS})))
        blocks = [
            page.models,
            *page.pictures.halves,
            *(b for section in sections.values() for b in section.blocks),
        ]
        for table in tables_of(blocks):
            head = [cell.text for cell in table.head]
            if "outcomes" in table.style:
                seen.add("outcomes")
                assert sum(number(cell) for row in table.rows for cell in row[1:]) == total, seed
                for row in table.rows:
                    shares = [float(cell.note.rpartition(" ")[2].removesuffix("%")) for cell in row[1:]]
                    assert sum(shares) == pytest.approx(100), seed
            for row in table.rows if "Missed" in head else ():
                cells = dict(zip(head, row, strict=True))
                if cells["Missed"].text == "–":
                    continue
                assert number(cells["Caught"]) + number(cells["Missed"]) == classes[1].amount, seed
                if cost := cells.get("Cost") or cells.get("Cost of mistakes"):
                    seen.add(table.style)
                    exact = costs.fn * number(cells["Missed"]) + costs.fp * number(cells["False alarms"])
                    assert cost.text == subject.say.numbers.money(exact), seed
        saved = re.search(r"That saves about ([\d,]+\d)", page.verdict.detail)
        if saved and "Missed" in [cell.text for cell in page.models.head]:
            seen.add("saving")
            today, advised = (
                page.models.rows[0],
                next(row for row in page.models.rows if "advised" in row[0].style),
            )
            assert float(saved[1].replace(",", "")) == number(today[-1]) - number(advised[-1]), seed
    assert seen == {"outcomes", "headline", "inline choices", "saving"}
