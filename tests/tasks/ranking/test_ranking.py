"""Lists, and the shared mechanisms that serve them."""

from itertools import permutations

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import ndcg_score

import reportgen
from reportgen import InputError, evaluate, render
from reportgen.tasks.ranking.measure.sums import METRICS
from tests.arrays import codes
from tests.laws.worlds import differences
from tests.projects import write_config
from tests.simulations.ranking import judged_for_the_reference, judged_where, result_of, searches


def lists(*skills, count=150, seed=0, **shape):
    return searches(np.random.default_rng(seed), count, *skills, **shape)


def values(result, field="value", model=0):
    return [getattr(result.models[model].metrics[name], field) for name in METRICS]


def write_trec(folder, data):
    """A run for each model, and the qrels."""
    rows = pl.DataFrame(data, nan_to_null=True)
    tables = {
        name: rows.select("query_id", q=pl.lit("Q0"), d="item_id", r=1, s=name, n=pl.lit(name))
        for name in rows.select("^m.$").columns
    }
    tables["qrels"] = rows.drop_nulls().select("query_id", i=0, d="item_id", r=pl.col("y_true").cast(int))
    for name, table in tables.items():
        table.write_csv(folder / f"{name}.txt", separator=" ", include_header=False)
    return [folder / f"{name}.txt" for name in tables]


def test_ndcg_agrees_with_scikit_learn_also_with_ties_and_weights():
    data, weight = lists(1), np.random.default_rng(1).lognormal(size=150)
    data |= {"m0": data["m0"].round(), "w": weight.repeat(20)}
    truth, score = (data[name].reshape(-1, 20) for name in ("y_true", "m0"))
    kept = truth.any(axis=1)
    result = result_of(data, weight="w")
    right = ndcg_score(truth[kept], score[kept], k=5, sample_weight=weight[kept])
    assert result.models[0].metrics["ndcg"].value == pytest.approx(right)
    assert (result.rows, result.rows_dropped) == (kept.sum(), (~kept).sum())


def test_ties_and_the_baseline_are_the_mean_over_every_order():
    truth, tied = [2, 0, 1, 0, 1], np.array([1, 1, 1, 1, 0])
    orders = np.array(list(permutations(range(5))))

    def result(scores):
        columns = {"qid": np.arange(len(scores)).repeat(5), "y_true": truth * len(scores)}
        return result_of(columns | {"m0": np.ravel(scores) + 0.5}, top=3)

    assert values(result([tied])) == pytest.approx(values(result(10 * tied + orders)))
    assert values(result([tied]), "baseline") == pytest.approx(values(result(orders)))


def test_neither_the_order_of_the_rows_nor_their_parts_matter(monkeypatch):
    data = lists(0.5, 1) | {"shop": np.arange(3000) // 20 % 3}
    order, whole = np.random.default_rng(0).permutation(3000), result_of(data, slice="shop")
    monkeypatch.setattr("reportgen.tasks.ranking.read.rows._ROWS_OF_A_PART", 1000)
    shuffled = result_of({name: own[order] for name, own in data.items()}, slice="shop")
    assert differences(whole, shuffled, "/source/fingerprint") == []


def test_a_score_that_knows_only_the_query_has_no_skill():
    data = lists(1)
    data["m0"] = data["y_true"].reshape(-1, 20).mean(axis=1).repeat(20)
    result = evaluate(data, score="m0")
    assert result.task == "ranking" and {"no_skill", "tied_scores"} <= codes(result)


@pytest.mark.parametrize(
    ("queries", "options"),
    [
        (np.arange(200), {}),
        (np.arange(200) // 10, {"threshold": 0.4}),
        (np.arange(200) // 10, {"task": "binary"}),
    ],
)
def test_a_query_s_id_does_not_make_every_file_a_ranking(queries, options):
    data = {"query_id": queries, "y_true": np.arange(200) % 2, "y_score": np.linspace(0, 1, 200)}
    assert evaluate(data, **options).task == "binary"


@pytest.mark.parametrize(("column", "options"), [("rank", {}), ("distance", {}), ("x", {"better": "lower"})])
def test_ranks_and_distances_put_the_lowest_first(column, options):
    data = lists(1)
    places = (-data["m0"].reshape(-1, 20)).argsort().argsort().ravel() + 1
    turned = evaluate(data | {column: places}, score=column, top=5, **options)
    assert values(turned) == pytest.approx(values(result_of(data)))


def test_an_empty_list_counts_as_0_and_a_repeated_item_once():
    rows = [("a", "x", 1, 0.9), ("a", "x", 1, 0.8), ("a", "y", 0, 0.7), ("b", "x", 1, None)]
    result = evaluate(
        pl.DataFrame(rows, ["qid", "item", "y_true", "score"], orient="row"), task="ranking", top=2
    )
    assert values(result) == [0.5, 0.5, 0.5, 0.25, 0.5, 0.5]
    assert {"empty_lists", "repeated_items"} <= codes(result)


def test_several_runs_are_compared_as_columns_are(tmp_path):
    data = lists(0.3, 1.5)
    *runs, qrels = write_trec(tmp_path, data)
    (both := tmp_path / "both.txt").write_text("".join(run.read_text() for run in runs))
    for given in (runs, both):
        result = evaluate(given, truth_file=qrels, top=5, gate="better")
        assert (result.advice.action, result.advice.model, result.passed) == ("switch", "m1", True)
        assert values(result, model=1) == pytest.approx(values(result_of(data), model=1))
    matchup = result.lists.models["m1"].matchup
    assert matchup.wins > matchup.losses and matchup.wins + matchup.ties + matchup.losses == result.rows
    with pytest.raises(InputError, match="Name its qrels with --truth-file"):
        evaluate(runs[0])


def test_a_decision_is_withheld_only_if_unjudged_results_could_reverse_it(tmp_path):
    data = lists(0.6, 1.5)
    pooled = result_of(judged_for_the_reference(data))
    assert (pooled.decisions[0].outcome, pooled.advice.action) == ("undecided", "withheld")
    assert pooled.verdict.startswith("Too many results were never judged")
    text = render(pooled, tmp_path, format="html")[0].read_text("utf-8")
    assert "worse" in {gap.verdict for gap in pooled.comparisons}
    assert ">worse<" not in text and text.count(">undecided<") >= len(METRICS)
    assert pooled.models[0].metrics["unjudged"].value == 0 < pooled.models[1].metrics["unjudged"].value
    assert result_of(judged_where(data, np.arange(3000) % 97 > 0)).advice.action == "switch"


@pytest.mark.parametrize("returned", [20, 5])
def test_the_most_popular_first_never_sees_a_list_s_own_truth(returned):
    data = lists(0.3, popularity=2)
    truth, score = (data[name].reshape(-1, 20) for name in ("y_true", "m0"))
    data["m0"] = np.where((-score).argsort().argsort() < returned, score, np.nan).ravel()
    result, kept = result_of(data), truth.any(axis=1)
    elsewhere = (truth > 0).sum(axis=0) - (truth > 0)
    assert result.lists.popular.metric.value == pytest.approx(ndcg_score(truth[kept], elsewhere[kept], k=5))
    assert "popular_as_good" in codes(result)
    assert "popular_as_good" not in codes(result_of(lists(1.5)))


def test_a_slice_is_weak_for_its_order_and_not_for_harder_lists():
    def with_others(*skill, **shape):
        other = lists(*skill, seed=1, **shape)
        other["query_id"] += 150
        data = {name: np.r_[own, other[name]] for name, own in lists(1.5).items()}
        return codes(result_of(data | {"shop": np.repeat(["a", "b"], 3000)}, slice="shop"))

    assert "weak_slice" in with_others(0.1)
    assert "weak_slice" not in with_others(1.5, rarity=2.5)


def test_copies_that_are_named_as_clusters_do_not_narrow_the_range():
    once = lists(1, count=100)
    copies = {name: np.tile(own, 8) for name, own in once.items()}
    copies |= {"person": copies["query_id"], "query_id": np.arange(800).repeat(20)}
    plain, clustered = (
        result.models[0].metrics["ndcg"] for result in (result_of(once), result_of(copies, cluster="person"))
    )
    assert clustered.high - clustered.low == pytest.approx(plain.high - plain.low, rel=0.35)


@pytest.mark.parametrize(
    ("change", "options", "says"),
    [
        ({}, {"slice": "item_id"}, "varies within a list"),
        ({}, {"threshold": 0.5}, "--threshold does not go with a ranking"),
        ({"y_true": np.ones(200)}, {}, "equally relevant"),
        ({"y_true": np.zeros(200)}, {}, "has a relevance above 0"),
        ({"m0": ["oops", *["0.5"] * 199]}, {}, "'oops' is not a number"),
        ({"query_id": [None, *["a"] * 199]}, {}, "belongs to no list"),
    ],
)
def test_what_cannot_be_a_ranking_is_refused(change, options, says):
    with pytest.raises(InputError, match=says):
        result_of(lists(1, count=10) | change, **options)


def test_another_task_s_truth_file_still_needs_an_id(tmp_path):
    (truth := tmp_path / "truth.csv").write_text("y_true\n0\n1\n")
    with pytest.raises(InputError, match="--truth-file needs --id"):
        evaluate({"y_score": [0.2, 0.7]}, truth_file=truth)


def test_a_night_with_a_worse_order_or_another_top_fails_its_gate(tmp_path):
    passed = []
    for day, (skill, top) in enumerate([(1.5, 5), (1.5, 5), (1.5, 5), (0.3, 5), (1.5, 10)], 1):
        evaluation = {"name": "m", "score": "m0", "top": top, "gate": "no degraded"}
        config = write_config(tmp_path, evaluation, data="{date}.csv")
        pl.DataFrame(lists(skill, seed=day)).write_csv(tmp_path / f"2020-01-0{day}.csv")
        result = reportgen.run(config, as_of=f"2020-01-0{day}").results["m"]
        passed.append(result.passed)
    assert passed == [True, True, True, False, False] and "not_comparable" in codes(result)


@pytest.mark.parametrize(
    ("skills", "language", "says"),
    [([1], "en", "has a relevant result in the top 5 for"), ([0.6, 1.5], "ja", "上位5件")],
)
def test_the_pages_give_the_top_and_draw_ndcg_against_it(skills, language, says, tmp_path):
    result = result_of(lists(*skills))
    (html,) = render(result, tmp_path, format="html", language=language)
    text = html.read_text("utf-8")
    assert says in text and ("(K)" in text or "（K）" in text)
