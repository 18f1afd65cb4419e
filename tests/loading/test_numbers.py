import numpy as np
import pytest

from tests.loading.seen import lacking, load, refusal

pytestmark = pytest.mark.usefixtures("any_split")


def column(file, cells, separator=",", name="in.csv"):
    """A regression whose predictions are these cells. The truth shows no decimal mark."""
    rows = "".join(f'3{separator}"{cell}"\n' for cell in cells)
    return file(f"y_true{separator}y_pred\n{rows}", name)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1,234,567", 1234567),
        ("1.234.567", 1234567),
        ("12,34,567", 1234567),
        ("1 234,5", 1234.5),
        ("1\u202f234.5", 1234.5),
        ("1'234.5", 1234.5),
        ("0,123", 0.123),
        ("1234,567", 1234.567),
        ("1,5E-3", 0.0015),
        ("$1,200.50", 1200.5),
        ("-$5", -5),
        ("12,50 €", 12.5),
        ("(12.5)", -12.5),
        ("($12.5)", -12.5),
        ("12.5-", -12.5),
        ("\u221212.5", -12.5),
        ("１２．５", 12.5),
        ("7%", 0.07),
        ("57,1 %", 0.571),
    ],
)
def test_spellings(file, cell, value):
    assert load(column(file, [cell]), task="regression").scores() == [value]


@pytest.mark.parametrize(
    "cell",
    ["1,2,3", "12 34", "1.2.3", "5 kg", "-", ".", "%", "1_000", "0x10", "0.8x", "0.8 0.2", "1e", "#DIV/0!"],
)
def test_what_is_no_number_is_refused(file, cell):
    assert f"line 3, column 'y_pred': {cell!r} is not a number" in refusal(column(file, ["2.5", cell]))


@pytest.mark.parametrize(
    ("cells", "separator", "values"),
    [
        (["1,234"] * 9 + ["2.5"], ",", [1234] * 9 + [2.5]),
        (["1,234"] * 9 + ["2,5"], ",", [1.234] * 9 + [2.5]),
        (["1.234"] * 9 + ["2,5"], ";", [1234] * 9 + [2.5]),
        (["1.234"] * 9 + ["2.5"], ";", [1.234] * 9 + [2.5]),
        (["1,234", "950"], ",", [1234, 950]),
        (["1.234", "950"], ";", [1234, 950]),
        (["1,234", "2,345"], ";", [1.234, 2.345]),
        (["1.234", "2.345"], ",", [1.234, 2.345]),
    ],
)
def test_a_doubtful_cell_is_settled_by_its_column(file, cells, separator, values):
    assert load(column(file, cells, separator)).scores() == values


def test_a_doubtful_column_is_settled_by_its_file(file):
    assert load(file('y_true,y_pred\n"1,200",900.5\n"2,500",800.5\n')).truth == [1200, 2500]


def test_thousands_in_one_column_settle_the_other(file):
    assert load(file('y_true,y_pred\n"1,200",950\n"2,500","2,400"\n')).truth == [1200, 2500]


def test_each_file_has_its_own_decimal_mark(file):
    paths = [column(file, ["1,234", "2.5"], name="a.csv"), column(file, ["1,234", "2,5"], ";", "b.csv")]
    assert load(paths).scores() == [1234, 2.5, 1.234, 2.5]


@pytest.mark.parametrize(
    ("cell", "separator", "point", "comma"),
    [("1,234", ",", 1234, 1.234), ("1,234", "\t", 1234, 1.234), ("1.234", ";", 1.234, 1234)],
)
def test_an_ambiguous_column_is_refused_until_the_mark_is_named(file, cell, separator, point, comma):
    path = column(file, [cell, cell], separator)
    assert not lacking(refusal(path), "line 2", "y_pred", cell, "--decimal")
    assert load(path, decimal="point").scores() == [point] * 2
    assert load(path, decimal="comma").scores() == [comma] * 2


def test_marks_that_contradict_are_refused(file):
    assert not lacking(refusal(column(file, ["2.5", "3,5"])), "line 3", "'3,5'", "line 2", "'2.5'")
    assert "--decimal" in refusal(column(file, ["2.5"]), decimal="comma")


@pytest.mark.parametrize("cell", ["", " ", "NA", "NaN", "nan", "null", "NULL", "None", "#N/A"])
def test_missing_numbers_are_counted(file, cell):
    seen = load(column(file, ["2.5", cell]))
    assert (seen.scores(), seen.source.dropped) == ([2.5], {"missing_prediction": 1})


def test_other_spellings_of_missing(file):
    seen = load(column(file, ["2.5", "?", "-999", "-999.0"]), missing=["?", "-999"])
    assert (seen.scores(), seen.source.dropped) == ([2.5], {"missing_prediction": 3})


@pytest.mark.parametrize("cell", ["inf", "-Infinity", "1e999"])
def test_an_infinite_score_is_refused(file, cell):
    message = refusal(file(f"y_true,y_score\n1,0.5\n0,{cell}\n"))
    assert not lacking(message, "line 3, column 'y_score'", "is infinite")


def test_a_float32_score_still_equals_its_threshold():
    assert load({"y_true": [1, 0], "y_score": np.float32([0.7, 0.1])}).scores() == [0.7, 0.1]


def test_rows_are_left_out_for_one_reason_each_and_by_their_count(file):
    rows = "1,0.9,2,1\n,,3,1\n0,,4,1\n0,0.1,5,\n0,0.2,6,0\n1,0.3,,1\n1,0.4,0,1\n"
    seen = load(file("y_true,y_score,n,w\n" + rows), count="n", weight="w")
    assert seen.source.dropped == {
        "missing_truth": 3,
        "missing_prediction": 4,
        "missing_weight": 6,
        "zero_weight": 6,
    }
    assert (seen.scores(), seen.amounts) == ([0.9], ([2], [1]))


@pytest.mark.parametrize(
    ("option", "cell", "word"),
    [("weight", "-1", "negative"), ("count", "-1", "negative"), ("count", "1.5", "--weight")],
)
def test_impossible_amounts_are_refused(file, option, cell, word):
    path = file(f"y_true,y_pred,n\n1,1,1\n0,0,{cell}\n")
    assert not lacking(refusal(path, **{option: "n"}), "line 3", "'n'", cell, word)


def test_a_count_with_thousands_is_whole(file):
    assert load(file('y_true,y_pred,n\n1,1,"1,000"\n0,0,"2,500"\n'), count="n").amounts[0] == [1000, 2500]
    assert load(file("y_true;y_pred;n\n1;1;1.000\n0;0;2.501\n"), count="n").amounts[0] == [1000, 2501]
