import polars as pl
import pytest

from reportgen.loading import limits
from tests.loading.seen import lacking, load, refusal

pytestmark = pytest.mark.usefixtures("any_split")

TRUTH = "id,target,region\n7,1,EU\n8,0,US\n9,1,US\n"


@pytest.fixture
def joined(file):
    def arguments(predictions, answers=TRUTH, **options):
        return {"data": file(predictions), "truth_file": file(answers, "truth.csv"), "id": "id", **options}

    return arguments


@pytest.mark.parametrize("options", [{}, {"truth": "target", "score": "target"}])
def test_rows_match_by_id_even_where_truth_and_prediction_share_a_name(joined, options):
    seen = load(**joined("target,ID\n0.4,9\n0.8, 7\n0.3,8.0\n", slice="region", **options))
    assert (seen.truth, seen.scores(), seen.slices()) == (
        ["1", "1", "0"],
        [0.4, 0.8, 0.3],
        ["US", "EU", "US"],
    )


def test_unmatched_rows_are_counted_on_either_side(joined):
    seen = load(**joined("id,y_score\n7,0.8\n08,0.3\n,0.5\n,0.6\n10,0.1\n", TRUTH + "10,,EU\n"))
    assert seen.scores() == [0.8]
    assert seen.source.dropped == {"no_truth_for_id": 3, "no_prediction_for_id": 2, "missing_truth": 1}


def test_typed_ids_meet_text_ids_across_several_files(file, tmp_path):
    pl.DataFrame({"id": [9.0, 8.0], "y_score": [0.9, 0.8]}).write_parquet(tmp_path / "a.parquet")
    seen = load(
        [tmp_path / "a.parquet", file("y_score,id\n0.7,7\n")], truth_file=file(TRUTH, "t.csv"), id="id"
    )
    assert (seen.truth, seen.scores()) == (["1", "0", "1"], [0.9, 0.8, 0.7])


@pytest.mark.parametrize(
    ("predictions", "truth", "words"),
    [
        ("id,y_score\n7,0.8\n99,0.3\n99,0.4\n", TRUTH, ["in.csv, line 4", "'99'", "duplicate"]),
        ("id,y_score\n7,0.8\n", TRUTH + "8,1,EU\n", ["truth.csv, line 5", "'8'", "duplicate"]),
        ("id,y_score\na,0.8\n", TRUTH, ["'a'", "'7'", "--id"]),
        ("id,y_score\n7,0.8\n", "key,target\n7,1\n", ["truth.csv has no column 'id'"]),
        ("id,y_score\n7,0.8\n", "id,target\n", ["truth.csv"]),
        (
            "id,y_pred\n9,2.5\n8,1.5\n7,1\n",
            "id,y\n7,1.5\n8,oops\n9,3.5\n",
            ["truth.csv, line 3", "'y'", "oops"],
        ),
    ],
)
def test_refusals_name_the_right_file(joined, predictions, truth, words):
    assert not lacking(refusal(**joined(predictions, truth)), *words)


def test_the_join_has_a_limit(joined, monkeypatch):
    monkeypatch.setattr(limits, "JOINED_ROWS", 2)
    assert "at most 2 rows" in refusal(**joined("id,y_score\n7,0.8\n"))


FORECASTS = "site,day,what,quantile,pred\n" + "".join(
    f"{site},{day},{what},{quantile},{site}{day}.{quantile}\n"
    for site in (1, 11)
    for day in (1, 11)
    for what in ("cases", "deaths")
    for quantile in (5, 9)
)
OBSERVED = "day,site,what,quantile,actual\n" + "".join(
    f"{day},{site},{what},NA,{site * 100 + day + share}\n"
    for what, share in (("deaths", 0.25), ("cases", 0.5))
    for day in (11, 1)
    for site in (11, 1)
)


def test_a_key_may_span_columns_and_where_also_picks_the_true_rows(file):
    options = {"truth_file": file(OBSERVED, "truth.csv"), "id": ["site", "day"]}
    seen = load(file(FORECASTS), where=["what=cases", "quantile=5"], **options)
    assert (seen.truth, seen.source.dropped) == ([101.5, 111.5, 1101.5, 1111.5], {})
    assert [each.value for each in seen.source.settings if each.option == "id"] == ["site", "day"]
    assert "duplicate id" in refusal(file(FORECASTS), where="quantile=5", **options)
    only_cases = file("site,day,pred\n1,11,3.5\n11,1,4.5\n")
    assert load(only_cases, where="what=deaths", **options).truth == [111.25, 1101.25]
