"""Classes, the task and the positive class."""

import pytest

from reportgen.loading import limits
from tests.loading.seen import lacking, load, refusal
from tests.simulations import amounts

pytestmark = pytest.mark.usefixtures("any_split")


def table(truth, prediction=None, **columns):
    words = {"y_true": truth.split(",")} | ({"y_pred": prediction.split(",")} if prediction else {})
    return words | columns


def scored(truth, name="y_score"):
    return table(truth, **{name: [0.25] * len(truth.split(","))})


@pytest.mark.parametrize(
    ("truth", "prediction", "labels"),
    [
        ("1,1.0,True,0", "TRUE,0.0,false,1", ("0", "1")),
        ("01,1,2", "1,01,2", ("01", "1", "2")),
        ("10,9,2", "2,9,10", ("2", "9", "10")),
        ("caf\u00e9, tea ,milk", "cafe\u0301,tea,milk", ("caf\u00e9", "milk", "tea")),
        ("NA,EU,None", "NA,EU,null", ("EU", "NA", "None", "null")),
        ("NA,EU,US", "NA,NA,NA", ("EU", "NA", "US")),
        ("yes,no", "1,0", ("0", "1")),
        ("true,false,unsure", "True,FALSE,unsure", ("false", "true", "unsure")),
    ],
)
def test_which_spellings_are_one_class(truth, prediction, labels):
    seen = load(table(truth, prediction))
    assert (seen.plan.labels, seen.source.dropped) == (labels, {})


@pytest.mark.parametrize("truth", ["1,0,NA", "TRUE,FALSE,#N/A", "yes,no,null", "2,3,NaN"])
def test_na_is_missing_among_numbers_and_booleans(truth):
    first = truth.split(",")[0]
    assert load(table(truth, ",".join([first] * 3))).source.dropped == {"missing_truth": 1}


def test_a_late_word_makes_na_a_class():
    assert load(table("1,NA," * 10 + "EU", "1,1," * 10 + "1")).truth.count("NA") == 10


def test_a_label_of_unusable_rows_only_is_no_class():
    assert load(table("1,0,maybe", "1,0,")).plan.task.name == "binary"


def test_letter_case_is_merged_unless_both_spellings_are_on_both_sides():
    merged = load(table("Cat,Cat,cat,dog,eel", "cat,cat,cat,dog,eel"))
    assert merged.predicted()[:3] == ["Cat"] * 3
    assert [(group.labels, group.merged) for group in merged.source.similar_labels] == [
        (["Cat", "cat"], True)
    ]
    apart = load(table("A,a,b", "a,A,b"))
    assert apart.plan.labels == ("A", "a", "b")
    assert [(group.labels, group.merged) for group in apart.source.similar_labels] == [(["A", "a"], False)]


@pytest.mark.parametrize(
    ("truth", "prediction", "task"),
    [
        ("3,4,5", "3.5,4,5", "regression"),
        ("3.5,4,5", "3,4,5", "regression"),
        ("0,1," * 10 + "2", "0.1,0.9," * 10 + "1.5", "regression"),
        ("3,4," * 10 + "5", "3,4," * 10 + "4.5", "regression"),
        ("3,4,5", "3.0,4.0,5.0", "multiclass"),
        ("0,1", "1,2", "multiclass"),
        ("0,1", "0.2,0.9", "binary"),
        ("no,yes", "0.2,0.9", "binary"),
        ("cat,dog", "dog,dog", "binary"),
        ("0,0", "1,1", "binary"),
    ],
)
def test_the_task(truth, prediction, task):
    assert load(table(truth, prediction)).plan.task.name == task


def test_fractional_predictions_of_two_classes_are_scores():
    seen = load(table("0,1", "0.2,0.9"))
    assert (seen.scores(), seen.predicted(), seen.plan.models[0].threshold) == ([0.2, 0.9], None, 0.5)
    assert load(table("0,1", "0.2,0.9"), task="regression").truth == [0, 1]


def test_fractions_can_be_classes_when_the_task_says_so():
    assert load(table("1.5,2,2.5", "1.5,2.0,2"), task="multiclass").plan.labels == ("1.5", "2", "2.5")


@pytest.mark.parametrize("shape", amounts.AMOUNTS | amounts.CODES)
def test_many_whole_amounts_are_a_regression_and_codes_are_not(shape):
    (read_as,) = amounts.rates(shape, 300, draws=1)
    if shape in amounts.CODES:
        assert read_as in ("multiclass", "asked")
    else:
        assert read_as == "regression" or (read_as == "asked" and "weak" in shape)


def test_t_is_positive_only_beside_f():
    seen = load({"y_true": ["t", "t", "f", "NA"], "y_pred": ["t", "f", "f", "t"]})
    assert (seen.plan.labels, seen.source.dropped) == (("f", "t"), {"missing_truth": 1})
    assert load({"y_true": ["t", "f"], "y_pred": [1, 1]}).predicted() == ["1", "1"]
    assert "--positive" in refusal({"y_true": ["T", "H"], "y_score": [0.2, 0.7]})


def test_a_missing_value_may_be_for_one_column(file):
    rows = {"y_true": [1, 0.5, 0], "y_score": [0.5, 0.7, 0.5]}
    assert load(rows, missing={"Y True": 0.5}).scores() == [0.5, 0.5]
    assert "Did you mean 'y_true'" in refusal(rows, missing="y_ture=0.5")
    apart = {"truth_file": file("id,target\n1,1\n2,0.5\n3,0\n", "truth.csv"), "id": "id"}
    seen = load(file("id,target\n1,0.5\n2,0.7\n3,0.2\n"), missing="target=0.5", **apart)
    assert seen.scores() == [0.5, 0.2]


def test_whole_numbers_that_could_be_either_need_the_task_unless_they_are_plainly_codes():
    prices = {"y_true": range(1000, 1400, 10), "y_pred": [1200] * 40}
    assert "--task" in refusal(prices)
    assert load(prices, task="regression").truth[0] == 1000
    assert len(load({"y_true": [*range(30)] * 3, "y_pred": [*range(30)] * 3}).plan.labels) == 30


def test_an_id_as_the_truth_is_refused_before_the_rest_is_read(file, monkeypatch):
    monkeypatch.setattr(limits, "SPELLINGS", 20)
    monkeypatch.setattr(limits, "BATCH_ROWS", 50)
    rows = "".join(f"u{index},0.5\n" for index in range(2000))
    message = refusal(file(f"id,y_score\n{rows}last,never read\n"), truth="id")
    assert not lacking(message, "in.csv", "'id'", "limit", "--truth")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("y_true,y_pred\n1.5,2.5\n3.5,4.5\noops,1\n", ["line 4", "y_true", "oops"]),
        ("y_true,y_pred\n1,0.9\n0,0.2\n1,oops\n", ["line 4", "y_pred", "oops"]),
        ("y_true,y_score\n1,0.9\n0,0.2\noops,0.5\n1,0.7\n", ["line 4", "y_true", "oops"]),
        ("y_true,y_pred,y_score\n1,1,0.9\n0,0,0.2\n1,oops,0.5\n", ["line 4", "y_pred", "oops"]),
        ("y_true,y_pred\n1,1\n0,0\n?,1\n", ["line 4", "'?'", "--missing"]),
        ("y_true,y_pred\ncat,0\ndog,1\n", ["no label in common", "--class-names"]),
        ("y_true,y_score\n1.5,2.5\n3.5,4.5\n", ["--prediction"]),
    ],
)
def test_a_stray_cell_never_changes_the_task(file, text, words):
    assert not lacking(refusal(file(text)), "in.csv", *words)


@pytest.mark.parametrize(
    ("data", "options", "labels", "rule"),
    [
        (scored("0,0"), {}, ("0", "1"), "conventional"),
        (scored("1,1"), {}, ("0", "1"), "conventional"),
        (scored("-1,1"), {}, ("-1", "1"), "conventional"),
        (scored("No,No"), {}, ("No", "Yes"), "conventional"),
        (scored("false,false"), {}, ("0", "1"), "conventional"),
        (scored("NEGATIVE,POSITIVE"), {}, ("NEGATIVE", "POSITIVE"), "conventional"),
        (scored("fraud,ok", "fraud"), {"score": "fraud"}, ("ok", "fraud"), "column_name"),
        (scored("fraud,ok", "P(Fraud)"), {"score": "P(Fraud)"}, ("ok", "fraud"), "column_name"),
        (scored("fraud,ok", "ok_score"), {"score": "ok_score"}, ("fraud", "ok"), "column_name"),
        (scored("spam,not spam", "p_not_spam"), {"score": "p_not_spam"}, ("spam", "not spam"), "column_name"),
        (scored("fraud,ok"), {"positive": "FRAUD"}, ("ok", "fraud"), "given"),
        (scored("ok,ok"), {"positive": "fraud"}, ("ok", "fraud"), "given"),
        (scored("fraud,fraud"), {"positive": "fraud"}, ("not fraud", "fraud"), "given"),
        (scored("<=50K,<=50K"), {"positive": ">50K"}, ("<=50K", ">50K"), "given"),
        (scored("-1,-1"), {"positive": "1"}, ("-1", "1"), "given"),
        (scored("yes,yes"), {"positive": "1"}, ("no", "yes"), "given"),
        (scored("1,0"), {"positive": False}, ("1", "0"), "given"),
        (scored("1,0"), {"positive": "bad", "class_names": {"0": "bad"}}, ("1", "0"), "given"),
        (table("ham,ham,spam", "spam,spam,spam"), {}, ("ham", "spam"), "rarer"),
        (table("ant,bee,bee", "ant,ant,ant"), {}, ("bee", "ant"), "rarer"),
    ],
)
def test_the_positive_class(data, options, labels, rule):
    seen = load(data, **options)
    assert (seen.plan.labels, seen.source.positive_rule) == (labels, rule)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (scored("fraud,ok"), {}),
        (scored("ok,ok"), {}),
        (scored("1,2"), {}),
        (table("fraud,ok", "ok,ok", y_score=[0.3, 0.1]), {}),
        (scored("fraud,ok", "p_not_fraud"), {"score": "p_not_fraud"}),
        (scored("fraud,ok"), {"positive": "fruad"}),
        (table("a,b,c", "a,b,c"), {"positive": "a"}),
    ],
)
def test_a_doubtful_positive_class_is_asked_for(data, options):
    assert "--positive" in refusal(data, **options)


def test_the_rarer_class_is_counted_by_the_count():
    assert load(table("a,a,b", "a,a,b", n=[1, 1, 9]), count="n").plan.labels == ("b", "a")


def test_class_names_tie_codes_to_words_and_are_keyed_by_label():
    seen = load(table("0,1.0,2", "cat,dog,Eel"), class_names={"0": "cat", "1": "dog", "2": "eel", "7": "yak"})
    assert (seen.predicted(), seen.class_names) == (["0", "1", "2"], {"0": "cat", "1": "dog", "2": "eel"})
