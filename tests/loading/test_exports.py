"""Each tool's export, in the shape that the tool writes."""

import gzip
import json

import numpy as np
import polars as pl
import pytest
from scipy.special import softmax

from tests.loading.seen import lacking, load, refusal

pytestmark = pytest.mark.usefixtures("any_split")

AMAZON = "Amazon Machine Learning"
SHARES = [[0.6, 0.3, 0.1], [0.2, 0.7, 0.1], [0.1, 0.1, 0.8]]
BINARY = {
    "amazon": (AMAZON, "tag,trueLabel,bestAnswer,score\na,1,1,8E-1\nb,0,0,3.0E-1\n", {}),
    "pycaret": ("PyCaret", "age,y,prediction_label,prediction_score\n4,1,1,0.8\n5,0,0,0.7\n", {"truth": "y"}),
    "pycaret 2": ("PyCaret", "bought,Label,Score\n1,1,0.8\n0,0,0.7\n", {"truth": "bought"}),
    "pycaret raw": (
        "PyCaret",
        "target,prediction_label,prediction_score_0,prediction_score_1\n1,1,0.2,0.8\n0,0,0.7,0.3\n",
        {},
    ),
    "knime": (
        "KNIME",
        "Left (y/n),P (Left (y/n)=1),P (Left (y/n)=0),Prediction (Left (y/n))\n1,0.8,0.2,1\n0,0.3,0.7,0\n",
        {},
    ),
    "h2o": ("H2O", "price,ill,predict,p0,p1\n7,1,1,0.2,0.8\n8,0,0,0.7,0.3\n", {"truth": "ill"}),
    "h2o words": ("H2O", "predict,no,yes,actual\nyes,0.2,0.8,yes\nno,0.7,0.3,no\n", {}),
    "tidymodels": (
        "tidymodels",
        "id,.pred_class,.pred_bad,.pred_good,.row,Class\nFold1,bad,0.8,0.2,1,bad\nFold2,good,0.3,0.7,2,good\n",
        {"truth": "Class", "positive": "bad"},
    ),
    "tidymodels one column": ("tidymodels", "truth,.pred_class,.pred_yes\nyes,yes,0.8\nno,no,0.3\n", {}),
    "weka": (
        "Weka",
        "=== Predictions on test data ===\n\ninst#,actual,predicted,error,prediction\n1,1:yes,1:yes,,0.8\n"
        "2,2:no,2:no,,0.7\n3,1:?,2:no,,0.9\n",
        {"positive": "1:yes"},
    ),
    "spark indexed": (
        "Spark ML",
        'label,indexedLabel,probability,prediction,predictedLabel\n0,1.0,"[0.2,0.8]",1.0,0\n1,0.0,"[0.7,0.3]",0.0,1\n',
        {},
    ),
    "caret": (
        "caret",
        '"","pred","obs","M","F","rowIndex","cp","Resample"\n"1","F","F",0.2,0.8,1,0.1,"Fold1"\n'
        '"2","M","M",0.7,0.3,2,0.1,"Fold1"\n',
        {"positive": "F"},
    ),
}


@pytest.mark.parametrize("export", BINARY)
def test_binary_exports(file, export):
    tool, text, options = BINARY[export]
    seen = load(file(text), **options)
    assert (seen.source.layout, seen.plan.task.name, seen.scores()) == (tool, "binary", [0.8, 0.3])
    assert seen.truth == seen.predicted() == list(seen.plan.labels[::-1])


@pytest.mark.parametrize(
    ("tool", "text"),
    [
        (AMAZON, "tag,trueLabel,c,a,b\n7,a,1E-1,6E-1,3E-1\n8,b,0.1,0.2,0.7\n9,b,0.8,0.1,0.1\n"),
        ("H2O", "y,predict,p3,p1,p2\n1,1,0.1,0.6,0.3\n2,2,0.1,0.2,0.7\n3,3,0.8,0.1,0.1\n"),
        ("H2O", "predict,a,b,c,label\na,0.6,0.3,0.1,a\nb,0.2,0.7,0.1,b\nc,0.1,0.1,0.8,c\n"),
        ("tidymodels", "truth,.pred_c,.pred_a,.pred_b\na,0.1,0.6,0.3\nb,0.1,0.2,0.7\nc,0.8,0.1,0.1\n"),
        ("caret", "pred,obs,VF,F,M,k\nF,F,0.1,0.6,0.3,0.5\nM,M,0.1,0.2,0.7,0.5\nVF,VF,0.8,0.1,0.1,0.5\n"),
    ],
)
def test_multiclass_exports(file, tool, text):
    seen = load(file(text))
    assert (seen.source.layout, seen.plan.task.name, seen.scores()) == (tool, "multiclass", SHARES)


@pytest.mark.parametrize(
    ("tool", "text"),
    [
        (AMAZON, "trueLabel,score\n3,2.5E0\n4,4.5E0\n"),
        ("PyCaret", "target,prediction_label\n3,2.5\n4,4.5\n"),
        ("H2O", "predict,target,male,female,share\n2.5,3,0,1,0.5\n4.5,4,1,0,0.25\n"),
        ("tidymodels", "id,.pred,.row,truth\nFold1,2.5,1,3\nFold1,4.5,2,4\n"),
        ("caret", "pred,obs,rowIndex,lambda\n2.5,3,1,0.1\n4.5,4,2,0.1\n"),
        (None, "predicted_fare,fare\n2.5,3\n4.5,4\n"),
    ],
)
def test_regression_exports(file, tool, text):
    seen = load(file(text))
    assert (seen.source.layout, seen.truth, seen.scores()) == (tool, [3, 4], [2.5, 4.5])


def test_amazon_s_class_codes_meet_its_class_columns_through_class_names(file):
    text = "trueLabel,eel,cat,dog\n1,0.1,0.6,0.3\n2,0.1,0.2,0.7\n3,0.8,0.1,0.1\n"
    path = file(gzip.compress(text.encode(), mtime=0), "batch.gz")
    assert "class_names" in refusal(path)
    assert load(path, class_names={"1": "cat", "2": "dog", "3": "eel"}).scores() == SHARES


def test_a_batch_of_one_class_keeps_both_columns(file):
    seen = load(file("pred,obs,yes,no\nno,no,0.2,0.8\n"))
    assert (seen.plan.labels, seen.scores()) == (("no", "yes"), [0.2])


def test_a_pycaret_score_under_a_half_is_refused_until_its_kind_is_named(file):
    path = file("y,prediction_label,prediction_score\n1,1,0.8\n0,0,0.3\n")
    assert not lacking(refusal(path, truth="y"), "line 3", "0.3", "--score-kind")
    assert load(path, truth="y", score_kind="probability").scores() == [0.8, 0.3]
    assert load(path, truth="y", score_kind="confidence").scores() == [0.8, 0.7]


def test_naming_pycaret_s_columns_does_not_turn_confidence_into_probability(file):
    path = file("y,prediction_label,prediction_score\nok,ok,0.9\nok,ok,0.6\nbad,bad,0.7\n")
    assert load(path, truth="y", score="prediction_score", prediction="prediction_label").scores() == [
        0.1,
        0.4,
        0.7,
    ]
    assert "--score-kind" in refusal(path, truth="y", score="prediction_score")


def test_a_multiclass_confidence_is_set_aside(file):
    seen = load(file("y,prediction_label,prediction_score\na,a,0.4\nb,c,0.9\nc,c,\n"), truth="y")
    assert (seen.predicted(), seen.scores()) == (["a", "c", "c"], None)


def test_an_export_without_a_conventional_truth_asks_for_it(file):
    assert not lacking(
        refusal(file("bought,prediction_label,prediction_score\n1,1,0.8\n")), "PyCaret", "--truth"
    )


def test_label_and_score_alone_are_truth_and_score(file):
    seen = load(file("Label,Score\n1,0.8\n0,0.3\n"))
    assert (seen.source.layout, seen.scores()) == (None, [0.8, 0.3])


def test_spark_ml_s_dense_and_sparse_vectors_in_a_folder_of_parts(file, tmp_path):
    dense = {"type": 1, "size": None, "indices": None, "values": [0.6, 0.3, 0.1]}
    sparse = {"type": 0, "size": 3, "indices": [1, 2], "values": [0.75, 0.25]}
    for name in ("_SUCCESS", ".part-0.parquet.crc"):
        file("", f"out/{name}")
    for index, vectors in enumerate([[dense, dense], [sparse, dense], [sparse, None]]):
        part = pl.DataFrame({"label": [0.0, 2.0], "probability": vectors, "prediction": [0.0, 1.0]})
        part.write_parquet(tmp_path / f"out/part-{index}.snappy.parquet")
    part.clear().write_parquet(tmp_path / "out/empty.parquet")
    seen = load(tmp_path / "out")
    assert (seen.source.layout, seen.plan.labels) == ("Spark ML", ("0", "1", "2"))
    assert seen.scores() == [SHARES[0]] * 2 + [[0, 0.75, 0.25], SHARES[0], [0, 0.75, 0.25]]
    assert seen.source.dropped == {"missing_prediction": 1}


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), (1, 0), (True, False), ("yes", "no")])
def test_bigquery_s_pairs_in_any_order(file, yes, no):
    rows = [
        {
            "predicted_churn": yes,
            "predicted_churn_probs": [{"label": yes, "prob": 0.8}, {"label": no, "prob": 0.2}],
            "churn": yes,
        },
        {
            "predicted_churn": no,
            "predicted_churn_probs": [{"prob": 0.7, "label": no}, {"prob": 0.3, "label": yes}],
            "churn": no,
        },
    ]
    seen = load(file("\n".join(map(json.dumps, rows)), "000000000000.json"))
    assert (seen.source.layout, seen.plan.task.name, seen.scores()) == ("BigQuery ML", "binary", [0.8, 0.3])
    assert seen.truth == seen.predicted() == list(seen.plan.labels[::-1])


def test_pycaret_2_s_label_is_not_taken_for_the_truth(file):
    def export(truth):
        return file(f"{truth},Label,Score\n" + "1,1,0.8\n0,0,0.7\n1,0,0.6\n" * 4)

    assert load(export("Outcome")).scores() == [0.8, 0.3, 0.4] * 4
    assert not lacking(refusal(export("bought")), "PyCaret", "--truth")
    assert load(export("bought"), truth="Label").scores() == [0.8, 0.7, 0.6] * 4
    assert load(file("id,Label,Score\n" + "7,1,0.8\n7,0,0.3\n7,1,0.4\n" * 4)).source.layout is None


def test_spark_s_unindexed_label_is_doubted_when_it_is_named(file):
    path = file("label,label_index,prediction\n0,1,1\n1,0,0\n1,0,1\n")
    assert load(path).truth == ["1", "0", "0"]
    assert [(each.option, each.value) for each in load(path, truth="label").source.doubts] == [
        ("truth", "label_index")
    ]


def test_logits_become_probabilities_only_when_they_are_called_margins():
    logits = np.array([[2.0, -1.0, 0.5], [900.0, 901.0, -900.0], [0.2, 0.3, 0.5]])
    truth = {"y_true": [0, 1, 2]}
    columns = truth | {f"logit_{at}": own for at, own in enumerate(logits.T)}
    for data, options in (
        (columns, {}),
        (columns, {"probabilities": "logit_{class}"}),
        (truth | {"scores": logits}, {}),
    ):
        assert np.allclose(load(data, score_kind="margin", **options).scores(), softmax(logits, axis=1))
        assert "--score-kind margin" in refusal(data, **options)
    assert load(truth | {"probs": np.array(SHARES)}, score_kind="margin").scores() == SHARES


def test_a_column_called_logits_needs_only_its_kind():
    rows = {"labels": [0, 1], "logits": [[2.0, 2.0], [-1.0, -1.0]]}
    assert "--score-kind margin" in refusal(rows)
    assert load(rows, score_kind="margin").scores() == [0.5, 0.5]
    assert load(rows | {"logits": [-2.0, 0.3]}, score_kind="margin").scores() == [-2.0, 0.3]


def test_a_list_of_columns_shows_the_likely_ones():
    rows = {name: [0, 1] for name in ("churned", *(f"x{n}" for n in range(40)), "risk_new", "x40")}
    for options in ({}, {"truth": "zzz"}):
        assert not lacking(refusal(rows, **options), "'churned'", "'risk_new'", "and 31 more")


def test_knime_s_probabilities_say_which_column_is_the_truth(file):
    path = file("class,P (class=bad),P (class=good)\nbad,0.8,0.2\ngood,0.3,0.7\ngood,0.1,0.9\n")
    for options in ({}, {"score": "P (class=bad)"}):
        seen = load(path, **options)
        assert (seen.plan.labels, seen.scores()) == (("good", "bad"), [0.8, 0.3, 0.1])
