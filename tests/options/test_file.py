import datetime
import glob
from pathlib import Path

import pytest

from reportgen import InputError
from reportgen.cli import execute
from reportgen.options.dates import with_date
from reportgen.options.file import read_config
from reportgen.options.names import check_folder_name, name_for
from tests.projects import write_config


def test_top_level_keys_are_defaults_and_flags_beat_both(tmp_path):
    path = write_config(
        tmp_path, {"data": "a.csv"}, {"data": "b.csv", "threshold": 0.1, "language": "ja"}, threshold=0.3
    )
    first, second = read_config(path, {"language": "en", "format": None}).evaluations
    assert (first.name, first.options.threshold, second.options.threshold) == ("a", (0.3,), (0.1,))
    assert (second.options.language, second.options.format) == ("en", ("json",))


def test_paths_are_relative_to_the_config_but_a_flags_are_not(tmp_path):
    table = {
        "data": ["a.csv", "s3://bucket/{date}/b.csv"],
        "truth_file": "t/{date-1}.csv",
        "id": "id",
        "logo": "l.png",
    }
    path = write_config(tmp_path, table, out="site")
    config = read_config(path, {"as_of": "2026-03-01"})
    (evaluation,) = config.evaluations
    assert evaluation.data == (f"{tmp_path}/a.csv", "s3://bucket/2026-03-01/b.csv")
    assert evaluation.options.truth_file == f"{tmp_path}/t/2026-02-28.csv"
    assert (evaluation.options.logo, config.out) == (f"{tmp_path}/l.png", tmp_path / "site")
    assert read_config(path, {"out": "here"}).out == Path("here")


def test_the_configs_own_folder_is_neither_a_pattern_nor_a_date(tmp_path):
    path = write_config(tmp_path / "[1] {date}", {"name": "a", "data": "*.csv"})
    (path.parent / "x.csv").touch()
    assert glob.glob(read_config(path).evaluations[0].data[0]) == [str(path.parent / "x.csv")]  # noqa: PTH207


@pytest.mark.parametrize("text", ['\ufeffdata = "a.csv"\r\n', '[evaluation]\ndata = "a.csv"'])
def test_one_evaluation_as_people_write_it(tmp_path, text):
    (tmp_path / "c.toml").write_text(text, "utf-8")
    assert [evaluation.name for evaluation in read_config(tmp_path / "c.toml").evaluations] == ["a"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "Nothing to evaluate"),
        ('[[evaluations]]\ndata = "a.csv"', "Did you mean 'evaluation'"),
        ('[[evaluation]]\ndta = "a.csv"', "evaluation 1: Unknown key 'dta'. Did you mean 'data'"),
        ('[[evaluation]]\ndata = "a.csv"\nmin-recall = 0.5', "Did you mean 'min_recall'"),
        (
            '[[evaluation]]\nname = "x"\ndata = "a.csv"\nmin_recall = 5',
            "evaluation 'x': min_recall cannot be 5",
        ),
        ('[[evaluation]]\nname = "x"', "data must name a file"),
        ('[[evaluation]]\ndata = "a.csv"\nout = "b"', "above the first"),
        ('[[evaluation]]\ndata = "{date-x}.csv"', "is not a date"),
        ('[[evaluation]]\ndata = "a.csv"\n[[evaluation]]\ndata = "b/A.csv"', "two evaluations are named"),
        ("out = 1\ndata = a.csv", "line 2"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, said):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(InputError, match=f"c.toml.*{said}"):
        read_config(tmp_path / "c.toml")


@pytest.mark.parametrize(
    ("path", "filled"),
    [
        ("{date}.csv", "2024-03-01.csv"),
        ("{date-1}.csv", "2024-02-29.csv"),
        ("{date - 1d:%Y%m%d}.csv", "20240229.csv"),
        ("{date:%Y/%m}/{date+7}.csv", "2024/03/2024-03-08.csv"),
        ("{dates}{class}.csv", "{dates}{class}.csv"),
    ],
)
def test_dates_in_paths(path, filled):
    assert with_date(path, datetime.date(2024, 3, 1)) == filled


@pytest.mark.parametrize(
    "name",
    [
        "",
        " ",
        ".",
        "..",
        "../a",
        "/etc",
        "a/b",
        "a\\b",
        "a\0",
        "a\nb",
        "é" * 101,
        "INDEX.html",
        "history.sqlite-journal",
    ],
)
def test_a_name_cannot_leave_its_folder(name):
    with pytest.raises(InputError, match="cannot name a folder"):
        check_folder_name(name)


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("in/model.v2.CSV.gz", "model.v2"),
        ("fraud/{date:%Y/%m/%d}.csv", "fraud"),
        ("../parts/", "parts"),
        ("https://host/a.csv?signature=secret", "a"),
        ("..", "evaluation"),
    ],
)
def test_the_default_name(path, name):
    assert name_for(path) == name


@pytest.mark.parametrize(
    ("default", "own", "says"),
    [
        ("", 'logo = "absent.png"', "line 8, evaluation 'b': logo "),
        ('accent = "blurple"', "", "line 1, evaluation 'a': accent cannot be"),
        ("", "treshold = 0.2", "line 8, evaluation 'b': Unknown key 'treshold'"),
        ("min_recall = 0.5", "min_recall = 5", "line 8, evaluation 'b': min_recall cannot be 5"),
    ],
)
def test_an_error_names_the_line_of_its_key(tmp_path, capsys, default, own, says):
    table = '[[evaluation]]\nname = "{}"\ndata = "in.csv"\n'
    (tmp_path / "c.toml").write_text(f"{default}\n{table.format('a')}{table.format('b')}{own}\n")
    assert execute(["run", str(tmp_path / "c.toml"), "--jobs", "1"]) == 2
    assert f"c.toml, {says}" in capsys.readouterr().err
