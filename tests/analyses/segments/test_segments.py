import json
import pickle

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score, root_mean_squared_error

import reportgen
from reportgen.analyses.segments.measure import halves, steps
from reportgen.analyses.segments.measure.conditions import round_cuts, roundest
from reportgen.analyses.segments.record import Among, Between, Missing
from reportgen.analyses.segments.show import conditions_in_words
from reportgen.document.text.subject import subject_of
from reportgen.loading import limits
from reportgen.loading.dataset import Dataset
from reportgen.result.stored import result_from_dict
from tests.simulations import segments as situations
from tests.simulations.segments import rows_of

ROWS = 4000


def planted(rows=ROWS):
    random = np.random.default_rng(0)
    columns = {
        "region": random.choice(["north", "south", "east"], rows),
        "age": random.integers(18, 90, rows),
    }
    weak = (columns["region"] == "east") & (columns["age"] >= 65)
    return columns | situations.binary(random, rows, np.where(weak, 0, 1.8), 0.3)


def segments_of(data, **options):
    return reportgen.evaluate(data, features="*", **options).models[-1].segments


def status(result):
    return next((check.status, check.reason) for check in result.checks if check.code == "weak_segment")


@pytest.fixture(scope="module")
def found():
    return reportgen.evaluate(planted(), features="*", column_names={"age": "the age"})


def test_a_planted_segment_is_named_and_its_numbers_are_those_of_the_filtered_file(found):
    data, (segment,) = planted(), found.models[0].segments
    assert found.to_dict()["models"][0]["segments"][0]["conditions"] == [
        {"column": "region", "values": ["east"]},
        {"column": "age", "low": 65, "high": None},
    ]
    rows, truth, score = rows_of(segment, data), data["y_true"], data["y_score"]
    assert (segment.rows, segment.other_rows) == (rows.sum(), (~rows).sum())
    assert segment.metrics["roc_auc"].value == pytest.approx(roc_auc_score(truth[rows], score[rows]))
    assert segment.others["roc_auc"].value == pytest.approx(roc_auc_score(truth[~rows], score[~rows]))
    wrong = (score >= 0.5) != truth
    assert segment.burden.share == pytest.approx(wrong[rows].sum() / wrong.sum())
    assert segment.confirmation.rows == pytest.approx(segment.rows / 2, rel=0.15)
    assert found.segment_search.searched_rows + found.segment_search.confirming_rows == ROWS


def test_it_is_told_in_the_verdict_and_survives_storing(found):
    assert "clearly weaker where region is “east” and the age is 65 or more." in found.verdict
    assert result_from_dict(json.loads(json.dumps(found.to_dict()))) == found


@pytest.mark.parametrize(
    ("condition", "english", "japanese"),
    [
        (Among(column="a_b", values=["x", "y"]), "a b is “x” or “y”", "a bが「x」または「y」"),
        (Between(column="a", low=-0.25, high=2020), "a is from −0.25 to under 2020", "aが−0.25以上2020未満"),
        (Between(column="a", low=None, high=25_000.5), "a is under 25,000.5", "aが25,000.5未満"),
        (Missing(column="a", missing=True), "a is missing", "aが欠損"),
    ],
)
def test_conditions_in_words(found, condition, english, japanese):
    told = [conditions_in_words(subject_of(found, language), [condition]) for language in ("en", "ja")]
    assert told == [english, japanese]


def test_neither_order_nor_batches_nor_memory_change_a_segment(found, monkeypatch):
    fold = Dataset.fold
    monkeypatch.setattr(Dataset, "fold", lambda rows, tally: fold(rows, pickle.loads(pickle.dumps(tally))))
    monkeypatch.setattr(limits, "BATCH_ROWS", 1500)
    monkeypatch.setattr(steps, "_KEPT_BYTES", 0)
    (ours,) = segments_of(pl.DataFrame(planted()).sample(fraction=1, shuffle=True, seed=1))
    (theirs,) = found.models[0].segments
    assert (ours.conditions, ours.confirmation.rows) == (theirs.conditions, theirs.confirmation.rows)
    assert ours.confirmation.difference == pytest.approx(theirs.confirmation.difference)


@pytest.mark.parametrize("counted", [False, True])
def test_equal_rows_fall_on_both_sides(counted):
    cells = [
        (shop, truth, said, 100 if truth == said or shop == "c" else 10)
        for shop in "abcd"
        for truth in (0, 1)
        for said in (0, 1)
    ]
    frame = pl.DataFrame(cells, schema=["shop", "y_true", "y_pred", "n"], orient="row")
    spread = frame[np.repeat(range(len(frame)), frame["n"]).tolist()].drop("n")
    (segment,) = segments_of(frame, count="n") if counted else segments_of(spread)
    assert (segment.conditions, segment.rows) == ([Among(column="shop", values=["c"])], 400)
    assert 160 < segment.confirmation.rows < 240
    assert segment.confirmation.value.holds(0.5)


def test_the_search_is_bounded_and_all_the_rest_confirms(monkeypatch):
    monkeypatch.setattr(halves, "MOST_SEARCHED", 1000)
    monkeypatch.setattr(halves, "_OF_EACH_CLASS", 100)
    result = reportgen.evaluate(planted(), features="*")
    search = result.segment_search
    assert search.searched_rows == pytest.approx(1000, rel=0.1)
    assert search.searched_rows + search.confirming_rows == ROWS
    assert status(result) == ("flagged", None)


@pytest.mark.parametrize("cluster", ["customer", None])
def test_a_cluster_stays_on_one_side_even_if_only_its_name_gives_it_away(cluster):
    data = planted() | {"customer": np.arange(ROWS) // 400}
    result = reportgen.evaluate(data, features="*", cluster=cluster)
    search = result.segment_search
    assert search.searched_rows % 400 == 0 < search.searched_rows < ROWS
    assert search.features == ["region", "age"]
    assert search.findable == {}


def test_copies_of_a_row_stay_on_one_side():
    data = {name: own.repeat(50) for name, own in planted(120).items()}
    search = reportgen.evaluate(data, features="*").segment_search
    assert search.searched_rows % 50 == 0 < search.searched_rows


@pytest.mark.parametrize(
    "situation",
    [
        situations.base_rates_differ,
        situations.base_rates_differ_unknown_to_the_model,
        situations.the_features_make_a_true_probability,
        situations.the_mix_of_four_classes_differs,
        situations.errors_grow_with_the_values,
        situations.the_challenger_is_worse_everywhere,
    ],
)
def test_a_sound_model_has_no_segment(situation):
    columns, options, _ = situation(np.random.default_rng(0), 8000)
    assert segments_of(columns, **options) == []


@pytest.mark.parametrize(
    ("situation", "metric", "reference"),
    [
        (situations.it_only_guesses_where_a_value_is_missing, "roc_auc", None),
        (situations.it_lacks_an_interaction, "accuracy", None),
        (situations.noise_on_6_percent_of_four_classes, "macro_roc_auc", None),
        (situations.twice_the_error_on_6_percent, "rmse", None),
        (situations.a_better_challenger_is_noise_on_6_percent, "roc_auc", "old"),
    ],
)
def test_each_kind_of_fault_is_found_once_and_told(situation, metric, reference, tmp_path):
    columns, options, weak = situation(np.random.default_rng(0), 12_000)
    result = reportgen.evaluate(columns, features="*", out=tmp_path, format="md", **options)
    (segment,) = result.models[-1].segments
    rows = rows_of(segment, columns)
    assert (segment.metric, segment.reference) == (metric, reference)
    assert min(weak[rows].mean(), rows[weak].mean()) > 0.6
    assert conditions_in_words(subject_of(result), segment.conditions) in result.verdict
    assert f"{segment.rows:,} rows" in (tmp_path / "report.md").read_text("utf-8")
    assert [decision.outcome for decision in result.decisions] == (["trade_off"] if reference else [])


def test_a_narrow_range_of_a_strong_input_is_no_weakness():
    random = np.random.default_rng(0)
    strong, weak = random.normal(size=(2, 20_000))
    score = 1 / (1 + np.exp(2 - 1.5 * strong - 0.5 * weak))
    truth = (random.random(len(score)) < score).astype(int)
    assert not segments_of({"strong": strong, "weak": weak, "y_true": truth, "y_score": score})


def test_a_mild_segment_is_set_against_the_rows_in_no_segment():
    random = np.random.default_rng(0)
    shop, flag, expected = (
        random.choice(list("abcde"), ROWS),
        random.random(ROWS) < 0.1,
        random.normal(99, 9, ROWS),
    )
    truth = expected + random.normal(size=ROWS) * np.select([shop == "a", flag], [20, 3], 1)
    first, second = segments_of({"shop": shop, "new": flag.astype(int), "y_true": truth, "y_pred": expected})
    assert [first.conditions, second.conditions] == [
        [Among(column="shop", values=["a"])],
        [Among(column="new", values=["1"])],
    ]
    rest = (shop != "a") & ~flag
    assert second.others["rmse"].value == pytest.approx(root_mean_squared_error(truth[rest], expected[rest]))


def test_a_segments_share_of_the_cost_allows_for_weights():
    data = planted() | {"w": np.arange(ROWS) % 3 + 1}
    (segment,) = segments_of(data, weight="w", cost_fp=1, cost_fn=7)
    rows, truth = rows_of(segment, data), data["y_true"]
    cost = data["w"] * np.where(truth, 7, 1) * ((data["y_score"] >= 0.5) != truth)
    assert (segment.burden.kind, segment.burden.share) == (
        "cost",
        pytest.approx(cost[rows].sum() / cost.sum()),
    )
    assert segment.share == pytest.approx(data["w"][rows].sum() / data["w"].sum())


def test_none_found_says_what_could_have_been_missed_and_what_was_skipped(tmp_path):
    random = np.random.default_rng(0)
    data = situations.binary(random, ROWS, rate=0.3) | {
        "constant": np.ones(ROWS),
        "empty": [None] * ROWS,
        "huge": random.normal(size=ROWS) * 1e140,
        "tiny": random.normal(size=ROWS) * 1e-310,
        "user_id": random.permutation(ROWS),
        "remark": [f"remark number {n}" for n in range(ROWS)],
        "vector": [[1, 2]] * ROWS,
    }
    result = reportgen.evaluate(pl.DataFrame(data), features="*", out=tmp_path, format="html")
    assert status(result) == ("passed", None)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert f"smaller than about {result.segment_search.findable['model']:.1%} of the data" in page
    assert "user_id (an id); remark (free text); vector (unreadable)" in page


def test_silence_is_no_pass_without_the_rows_or_the_columns_to_tell():
    assert status(reportgen.evaluate(planted(40), features="*")) == ("skipped", "too_little_data")
    assert status(reportgen.evaluate(planted(200), features="*")) == ("skipped", "too_little_data")
    one_class = planted(500) | {"y_true": np.zeros(500, int)}
    assert status(reportgen.evaluate(one_class, features="*")) == ("skipped", "too_little_data")
    assert status(reportgen.evaluate(planted(200), features="y_score")) == ("skipped", "no_usable_features")
    assert reportgen.evaluate(planted(200)).segment_search is None


@pytest.mark.parametrize(
    ("above", "at_most", "expected"),
    [(26.2, 27.4, 27), (63, 67, 65), (-0.4, 0.3, 0), (0.29, 0.3, 0.3), (3, 4, 4), (-1240, -1190, -1200)],
)
def test_the_roundest_number(above, at_most, expected):
    assert roundest(above, at_most) == expected


def test_every_common_value_has_an_edge():
    assert round_cuts(np.repeat([0.0, 1, 2, 3, 4], [50, 30, 10, 6, 4])).tolist() == [1, 2, 3, 4]
