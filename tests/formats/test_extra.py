import sys

import pytest


@pytest.fixture
def no_extra(monkeypatch, tmp_path):
    for module in ("docx", "resvg_py", "xlsxwriter"):
        monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / "a.csv").write_text("y_true,y_pred\n1,1\n0,0\n1,0\n")


@pytest.mark.usefixtures("no_extra")
def test_without_the_extra_the_other_formats_are_written_and_the_remedy_is_named(cli, tmp_path):
    said = cli("evaluate", "a.csv", "--format", "docx,xlsx,junit,json", "--out", "out")
    assert said.status == 0
    assert sorted(path.name for path in tmp_path.glob("out/report.*")) == ["report.json", "report.junit.xml"]
    assert all(words in said.err for words in ("No report.docx", "No report.xlsx", "'reportgen[office]'"))

    said = cli("render", "out", "--format", "docx")
    assert said.status == 2 and "'reportgen[office]'" in said.err
