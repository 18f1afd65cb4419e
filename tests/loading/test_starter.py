import tomllib

import pytest

from reportgen.errors import InputError
from reportgen.options.validation import parse_options
from reportgen.runner.starter import starter_config
from tests.loading.seen import load


def config(paths, folder, **options):
    text = starter_config(list(map(str, paths)), parse_options(options), folder)
    return text, tomllib.loads(text)["evaluation"]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("y_true,y_score\n1,0.8\n0,0.3\n", {}),
        ("actual,predicted\n1,0.8\n0,0.3\n", {}),
        ("actual,predicted\n1.5,0.8\n0,0.3\n", {}),
        ("y_true,y_pred,y_score\n1,0,0.8\n0,0,0.3\n", {}),
        ("y_true,p_a,p_b,p_c\na,0.5,0.25,0.25\nb,0.25,0.5,0.25\n", {}),
        ("y_true,p_0,p_1\n1,0.2,0.8\n0,0.7,0.3\n", {}),
        ("y,prediction_label,prediction_score\nok,ok,0.8\nbad,bad,0.7\n", {"truth": "y"}),
        (
            't,"a ""b""\\",c\n1,0.8,0.1\n0,0.3,0.2\n',
            {"truth": "t", "score": ['a "b"\\', "c"], "class_names": {"1": "x"}},
        ),
    ],
)
def test_the_config_reads_the_file_as_it_was_inferred(file, tmp_path, text, options):
    path = file(text, "data/in.csv")
    _, [evaluation] = config([path], tmp_path, **options)
    assert (evaluation.pop("name"), evaluation.pop("data")) == ("in", "data/in.csv")
    assert load(path, **evaluation).content == load(path, **options).content


def test_columns_that_could_be_slices_are_offered(file, tmp_path):
    rows = "".join(
        f"{i},u{i},{i % 2},0.5,{'AB'[i % 2]},{i * 1.5},2024-01-{i + 1:02},same\n" for i in range(20)
    )
    text, _ = config([file('id,user,y_true,y_score,"re\ngion",amount,day,version\n' + rows)], tmp_path)
    offered = [line.removeprefix("#   ") for line in text.splitlines() if line.startswith("#   ")]
    assert offered == ["re gion (categories)", "day (dates)", "amount (bands of numbers)"]


def test_what_cannot_be_inferred_is_asked_in_a_comment(file, tmp_path):
    paths = [file("y_true,y_score\nfraud,0.8\nok,0.3\n", name) for name in ("a/in.csv", "b/in.csv")]
    text, evaluations = config(paths, tmp_path)
    assert '# positive = "..."' in text
    assert [evaluation["name"] for evaluation in evaluations] == ["in", "in-2"]


def test_a_dated_path_is_opened_for_the_day_and_written_as_typed(file, tmp_path):
    file("y_true,y_score\n1,0.8\n", "2026-03-01.csv")
    _, [evaluation] = config([tmp_path / "{date}.csv"], tmp_path, as_of="2026-03-01")
    assert (evaluation["data"], evaluation["score"]) == ("{date}.csv", "y_score")


def test_a_missing_file_or_column_is_an_error(file, tmp_path):
    with pytest.raises(InputError, match="Did you mean 'y_true'"):
        config([file("y_true,y_score\n1,0.8\n")], tmp_path, truth="y_ture")
    with pytest.raises(InputError, match="does not exist"):
        config([tmp_path / "absent.csv"], tmp_path)


@pytest.mark.parametrize("part", ["train", "train_set"])
def test_repeated_ids_and_training_rows_are_inferred_and_are_no_slices(file, tmp_path, part):
    rows = "".join(f"p{i // 5},{i % 2},0.5,{part if i < 60 else 'test'}\n" for i in range(100))
    path = file("patient,y_true,y_score,set\n" + rows)
    text, _ = config([path], tmp_path)
    assert '# cluster = "patient"  # inferred' in text and '# split = "set"  # inferred' in text
    assert "slice" not in text
    text, [evaluation] = config([path], tmp_path, cluster="patient", split="set", holdout="test")
    assert (evaluation["cluster"], evaluation["split"]) == ("patient", "set") and "# cluster" not in text
