"""Models in rows or files of their own, picked rows, one-hot truths and confusion matrices."""

import numpy as np
import polars as pl
import pytest

import reportgen
from reportgen.loading import limits
from reportgen.options.validation import parse_options
from reportgen.runner.starter import write_starter
from tests.loading.seen import lacking, load, refusal

pytestmark = pytest.mark.usefixtures("any_split")

OLD = "id,y_true,y_score,region\na,1,0.8,EU\nb,0,0.3,US\nc,1,0.4,EU\nd,0,0.6,EU\n"
NEW = "id,y_true,y_score,region\nd,0,0.1,EU\nc,1.0,0.7,EU\nb,False,0.2,US\na,1,0.9,EU\n"
WIDE = {
    "y_true": [1, 0, 1, 0],
    "old": [0.8, 0.3, 0.4, 0.6],
    "new": [0.9, 0.2, 0.7, 0.1],
    "region": ["EU", "US", "EU", "EU"],
}
BY_FILE = {"models_by": "file", "id": "id"}
BY_COLUMN = {"models_by": "model", "id": "id"}


def long(**texts):
    rows = [f"{name},{row}" for name, text in texts.items() for row in text.splitlines()[1:]]
    return "\n".join(["model," + OLD.partition("\n")[0], *rows, ""])


def test_a_file_or_a_column_per_model_reads_as_columns_side_by_side(file):
    wide = load(WIDE, score=["old", "new"], slice="region")
    files = [file(OLD, "old.csv"), file(NEW, "new.csv")]
    folders = [file(OLD, "old/part-0.csv").parent, file(NEW, "new/part-0.csv").parent]
    alike = [folder / "part-0.csv" for folder in folders]
    other_names = [files[0], file(NEW.replace("y_score", "probability"), "own/new.csv")]
    without_truth = [files[0], file("id,y_score\na,.9\nb,.2\nc,.7\nd,.1\n", "bare/new.csv")]
    for data in (files, folders, alike, other_names, without_truth):
        assert load(data, slice="region", **BY_FILE).content == wide.content
    seen = load(file(long(old=OLD, new=NEW)), slice="region", **BY_COLUMN)
    assert (seen.content, seen.source.fingerprint) == (wide.content, wide.source.fingerprint)


def test_whichever_columns_the_options_name_are_set_side_by_side():
    rows = {"m": ["a", "b"] * 2, "id": [1, 1, 2, 2], "y": ["x", "x", "z", "z"], "said": ["x", "z", "z", "z"]}
    rows |= {"q_x": [0.6, 0.3, 0.2, 0.1], "q_z": [0.4, 0.7, 0.8, 0.9]}
    seen = load(rows, models_by="m", id="id", prediction="said", probabilities="q_{class}")
    assert (seen.predicted(0), seen.predicted(1)) == (["x", "z"], ["z", "z"])
    assert seen.scores(1) == [[0.3, 0.7], [0.1, 0.9]]
    named = load(rows | {"p_x": rows["q_x"]}, models_by="m", id="id", score="p_x", threshold="b=0.2")
    assert (named.plan.positive, [model.threshold for model in named.plan.models]) == ("x", [0.5, 0.2])


def test_rows_that_a_model_lacks_are_counted_and_keep_their_truth(file):
    files = [file(OLD + "e,1,0.5,EU\n", "old.csv"), file(NEW + "f,1,0.5,US\ng,0,0.5,US\n", "new.csv")]
    assert load(files, **BY_FILE).source.dropped == {"no_prediction_for_id": 3}
    with reportgen.loading.open_dataset(files, parse_options(BY_FILE)) as dataset:
        assert dataset.where("unscored").fold(lambda batch: batch.truth.tolist()) == [1, 1, 0]


def test_models_are_paired_before_they_meet_a_truth_file(file):
    files = [file("id,score\na,0.8\nb,0.3\nc,0.5\n", "old.csv"), file("id,score\nb,0.2\na,0.9\n", "new.csv")]
    seen = load(files, truth_file=file("id,label\nd,1\nc,1\nb,0\na,1\n", "truth.csv"), **BY_FILE)
    assert (seen.truth, seen.scores(1), seen.source.dropped) == (
        ["1", "0"],
        [0.9, 0.2],
        {"no_prediction_for_id": 2},
    )


@pytest.mark.parametrize(
    ("new", "words"),
    [
        (NEW.replace("a,1", "a,0"), ["new.csv, line 5", "disagrees", "old.csv, line 2", "1 of 4"]),
        (NEW + "a,1,0.5,EU\n", ["new.csv, line 6", "twice", "'new'"]),
        (NEW + ",1,0.5,EU\n", ["new.csv, line 6", "is empty"]),
        (NEW.replace("0.7", "oops"), ["new.csv, line 3, column 'y_score': 'oops'"]),
        ("id,y_true,y_score\nz,1,0.5\n", ["every model", "--id"]),
        (NEW.replace("y_true", "label"), ["'y_true' in old.csv", "'label' in new.csv"]),
    ],
)
def test_what_cannot_be_paired_is_refused(file, new, words):
    assert not lacking(refusal([file(OLD, "old.csv"), file(new, "new.csv")], **BY_FILE), *words)


def test_models_by_s_options_and_limits(file, monkeypatch):
    path = file(long(old=OLD, new=NEW, third=NEW))
    assert "only one" in refusal(path, **BY_FILE)
    assert "one model's columns" in refusal(path, score=["y_score", "region"], **BY_COLUMN)
    picked = load(path, where=["model=third", "model=old"], **BY_COLUMN)
    assert [model.name for model in picked.plan.models] == ["third", "old"]
    monkeypatch.setattr(limits, "MODELS", 2)
    assert "the limit is 2" in refusal(path, **BY_COLUMN)


def test_init_keeps_the_files_own_names(file, tmp_path):
    values = BY_COLUMN | {"format": "json"}
    assert write_starter([str(file(long(old=OLD, new=NEW)))], values, tmp_path / "reportgen.toml")
    (result,) = reportgen.run(tmp_path / "reportgen.toml").results.values()
    assert [model.name for model in result.models] == ["old", "new"]


@pytest.mark.parametrize(
    ("where", "scores"),
    [
        (["region=eu"], [0.8, 0.4, 0.6]),
        (["Region=US", "region=EU"], [0.8, 0.3, 0.4, 0.6]),
        (["region=EU", "y_true=1.0"], [0.8, 0.4]),
        (["y_score=0.30"], [0.3]),
    ],
)
def test_where_picks_rows(file, where, scores):
    seen = load(file(OLD + "e,oops,oops,Mars\n"), where=where)
    assert (seen.scores(), seen.source.dropped) == (scores, {})


def test_where_is_told_on_page_1_and_refused_when_it_picks_nothing(file, tmp_path):
    result = reportgen.evaluate(file(OLD), where={"region": "EU"})
    assert (
        "only where region is “EU”" in reportgen.render(result, tmp_path / "out", format="md")[0].read_text()
    )
    assert "Did you mean 'US'" in refusal(file(OLD), where="region=USA")
    assert "at once" in refusal(file(OLD), where=["region=US", "y_true=1"])
    for text in ("region", "region!=EU", "y_score>=0.5", "region==EU"):
        assert "COLUMN=VALUE" in refusal(file(OLD), where=text)


def test_rows_that_where_passes_over_are_not_missed_in_the_truth_file(file):
    scores = file("id,score,shop\na,0.8,x\nb,0.3,y\nc,0.4,x\n")
    truth = {"truth_file": file("id,label,land\na,1,EU\nb,0,EU\nc,0,US\nd,1,US\n", "truth.csv"), "id": "id"}
    by_shop, by_land = (load(scores, where=where, **truth) for where in ("shop=x", "land=EU"))
    assert (by_shop.scores(), by_shop.source.dropped) == ([0.8, 0.4], {"no_prediction_for_id": 1})
    assert (by_land.scores(), by_land.source.dropped) == ([0.8, 0.3], {})


def tuning(header, line, candidates=("a", "b"), repeats=("1",)):
    rows = [
        line.format(row=row, y=row % 2, p=(row + at) / 20, candidate=candidate, repeat=repeat)
        for at, candidate in enumerate(candidates)
        for repeat in repeats
        for row in range(6)
    ]
    return "\n".join([header, *rows, ""])


@pytest.mark.parametrize(
    ("header", "line", "by", "row"),
    [
        ("id,.pred_1,.row,truth,.config", "Repeat{repeat},{p},{row},{y},{candidate}", ".config", ".row"),
        ("pred,obs,rowIndex,k,Resample", "{y},{y},{row},{candidate},Rep{repeat}", "k", "rowIndex"),
    ],
)
def test_tuning_candidates_and_resamples_are_not_pooled_unnoticed(file, header, line, by, row):
    path = file(tuning(header, line))
    assert not lacking(refusal(path), f"--models-by {by}", f"--where {by}=")
    assert [model.name for model in load(path, models_by=by).plan.models] == ["a", "b"]
    one = load(path, where=f"{by}=b")
    assert (len(one.truth), one.source.doubts) == (6, [])
    repeated = file(tuning(header, line, repeats="12"))
    seen = reportgen.evaluate(repeated, models_by=by)
    assert (seen.rows, seen.clusters, seen.repeats.column) == (12, 6, row)


ONE_HOT = "id,y_cat,y_dog,y_eel,y_pred\na,1,0,0,cat\nb,0.0,1.0,0.0,eel\nc,False,False,True,eel\nd,,,,cat\n"


def test_a_one_hot_truth(file):
    seen = load(file(ONE_HOT), truth="y_{class}")
    assert (seen.truth, seen.source.dropped) == (["cat", "dog", "eel"], {"missing_truth": 1})
    apart = load(
        file("id,pred\nc,dog\na,cat\n", "own.csv"), truth="y_{class}", truth_file=file(ONE_HOT), id="id"
    )
    assert apart.truth == ["eel", "cat"]
    assert "--truth 'true_{class}'" in refusal(file(ONE_HOT.replace("y_", "true_", 3)))


@pytest.mark.parametrize(
    ("row", "words"), [("1,1,0", "2 of"), ("0,0,0", "0 of"), ("0.5,0.5,0", "neither 0 nor 1")]
)
def test_a_row_that_is_not_one_hot_is_refused(file, row, words):
    assert not lacking(
        refusal(file(f"{ONE_HOT}e,{row},cat\n"), truth="y_{class}", task="multiclass"), "line 6", words
    )


def cells(seen):
    return sorted(zip(seen.truth, seen.predicted(), seen.amounts[0], strict=True))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (",0,1\n0,1870,30\n1,0,80\n", {}),
        ('actual,1,0\n1,80,\n0,30,"1,870"\n', {}),
        ("0,1\n1870,30\n0,80\n", {}),
        ("1870 30\n0 80\n", {"columns": "0,1"}),
        ("y,0,1,All\n0,1870,30,1900\n1,0,80,80\nAll,1870,110,1980\n", {}),
        (",Predicted 0,Predicted 1\nActual 0,1870,30\nActual 1,0,80\n", {}),
    ],
)
def test_a_confusion_matrix(file, text, options):
    assert cells(load(file(text), truth="rows", **options)) == [
        ("0", "0", 1870),
        ("0", "1", 30),
        ("1", "1", 80),
    ]
    assert ("1", "0", 30) in cells(load(file(text), truth="columns", **options))


def test_a_matrix_is_never_guessed_at(file):
    assert "--truth rows" in refusal(file("actual,ash,elm\nash,9,1\nelm,2,8\n"))
    assert "--columns" in refusal(file("90,0,6\n0,80,13\n6,10,90\n"), truth="rows")
    assert "shares" in refusal(file(",a,b\na,0.9,0.1\nb,0.2,0.8\n"), truth="rows")
    assert "no confusion matrix" in refusal(file("a,b\n" + "1,2\n" * 9), truth="rows")
    assert "--slice" in refusal(file(",a,b\na,9,1\nb,2,8\n"), truth="rows", slice="a")
    never_predicted = load(file("y,0,1\n0,9,1\n1,2,8\n2,3,4\n"), truth="rows")
    assert ("2", "1", 4) in cells(never_predicted)
    assert load(pl.DataFrame({"rows": [1, 0], "pred": [1, 1]}), truth="rows").truth == ["1", "0"]


@pytest.mark.parametrize(
    "options", [{"cluster": "extra"}, {"cost_fp": 1, "cost_fn": "extra"}], ids=["cluster", "cost"]
)
def test_models_must_agree_on_each_row_s_cluster_and_cost(options):
    rows = {"model": ["a", "a", "b", "b"], "id": [1, 2, 1, 2], "y_true": [1, 0, 1, 0], "y_score": [0.8] * 4}
    assert load(rows | {"extra": [5, 6, 5, 6]}, **BY_COLUMN, **options).truth == ["1", "0"]
    assert not lacking(refusal(rows | {"extra": [5, 6, 5, 7]}, **BY_COLUMN, **options), "extra", "disagrees")


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["old-2026-03-01.csv", "new-2026-03-01.csv"], ["old", "new"]),
        (["old/20260301.csv", "new/20260301.csv"], ["old", "new"]),
        (["old/day=2026-03-01/a.csv", "new/day=2026-03-01/a.csv"], ["old", "new"]),
        (["m-2026-01-01.csv", "m-2026-03-01.csv"], ["m-2026-01-01", "m-2026-03-01"]),
    ],
)
def test_a_date_is_part_of_a_model_s_name_only_where_it_tells_them_apart(file, paths, names):
    seen = load([file(OLD, paths[0]), file(NEW, paths[1])], **BY_FILE)
    assert [model.name for model in seen.plan.models] == names


def test_a_truth_of_one_hot_lists(file):
    lists, shares = [[0, 1, 0], [1, 0, 0], [0, 0, 1]], [[0.2, 0.7, 0.1]] * 3
    for truth in (
        np.array(lists, float),
        np.array(lists, bool),
        lists,
        [str(np.array(own, float)) for own in lists],
    ):
        assert load({"y_true": truth, "y_prob": shares}).truth == ["1", "0", "2"]
    assert "holds lists" in refusal(
        {"y_true": np.array([*lists[:2], [1, 0, 1]]), "y_prob": shares}, task="multiclass"
    )
    bands = load(file('y_true,y_pred,band\n1,1,"[0,1]"\n0,0,"(1,2]"\n'), slice="band")
    assert bands.slices() == ["[0,1]", "(1,2]"]


def test_a_matrix_without_names_asks_for_them(file):
    assert "--columns" in refusal(file("9 2 2\n1 8 0\n3 1 7\n"), truth="rows")


@pytest.mark.parametrize(
    ("zone", "values", "rows"),
    [
        (None, ["2026-01-01 10:00"], [1]),
        (None, ["2026-01-01T10:00:00", "2026-01-02"], [1, 2]),
        ("Asia/Tokyo", ["2026-01-01 10:00:00"], [1]),
        ("Asia/Tokyo", ["2026-01-01T01:00Z"], [1]),
    ],
)
def test_where_matches_a_timestamp_however_it_is_spelled(file, zone, values, rows):
    times = pl.Series(["2026-01-01 01:00", "2026-01-01 10:00", "2026-01-02 10:00"]).str.to_datetime()
    frame = pl.DataFrame({"at": times.dt.replace_time_zone(zone), "y_true": 1, "y_score": [0.0, 0.1, 0.2]})
    for data in (frame, file(frame.write_csv())):
        assert load(data, where=[f"at={value}" for value in values]).scores() == [row / 10 for row in rows]
