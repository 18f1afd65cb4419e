"""The model that is written first is the reference, however the options arrive."""

import json

import polars as pl
import pytest

import reportgen

ROWS = pl.DataFrame({"y_true": [1, 0] * 10, "rules": [1, 0, 0, 0] * 5, "p": [0.8, 0.3] * 10, "q": [0.6] * 20})
RULES, MODEL = {"prediction": "rules=rules"}, {"score": "model=p"}


def names(result):
    return [model["name"] for model in result["models"]]


@pytest.mark.parametrize(
    ("options", "order"), [(RULES | MODEL, ["rules", "model"]), (MODEL | RULES, ["model", "rules"])]
)
def test_keywords_and_keys(options, order, tmp_path):
    assert names(reportgen.evaluate(ROWS, **options).to_dict()) == order
    ROWS.write_csv(tmp_path / "a.csv")
    keys = "".join(f'{name} = "{value}"\n' for name, value in options.items())
    (tmp_path / "c.toml").write_text(f'score = "q"\n[[evaluation]]\ndata = "a.csv"\n{keys}')
    assert names(reportgen.run(tmp_path / "c.toml", format="json", jobs=1).results["a"].to_dict()) == order


def test_flags_may_alternate_and_init_keeps_the_reference(cli, tmp_path):
    ROWS.write_csv("a.csv")
    cli("evaluate", "a.csv", "--score=a=p", "--prediction=b=rules", "--score=c=q", "--format=json", "--out=o")
    assert names(json.loads((tmp_path / "o/report.json").read_text())) == ["a", "b", "c"]
    cli("init", "a.csv", "--prediction=b=rules", "--score=a=p")
    assert names(reportgen.run(format="json", jobs=1).results["a"].to_dict()) == ["b", "a"]
