"""The report's advice reaches the index, the mail and the digest through the history."""

import re
from typing import get_args

from reportgen.document.text.catalog import messages
from reportgen.records.advice import Obstacle
from tests.projects import stored, write_config, write_scores


def test_all_three_give_the_advice_and_its_saving(cli, tmp_path, monkeypatch):
    mails = []
    monkeypatch.setattr("reportgen.runner.sending.send", lambda mail, *_: mails.append(mail) or ())
    monkeypatch.setattr("reportgen.runner.digest.printing_fault", lambda: "No PDF.")
    write_scores(tmp_path / "in/2020-01-01.csv")
    costs = {"cost_fp": 1, "cost_fn": 20, "currency": "USD", "volume": "200000/year"}
    write_config(tmp_path, threshold=0.5, deliver="${UNUSED}", **costs)
    cli("run", "--as-of=2020-01-01"), cli("digest", "--as-of=2020-01-01")
    saving = stored(tmp_path / "reports/fraud")["advice"]["saving"]
    assert "What to do: Move its threshold." in mails[0].body
    for name, words in (("index.html", "Move its threshold."), ("digest.html", "“fraud” needs a decision.")):
        page = (tmp_path / "reports" / name).read_text()
        ends = re.search(r"That saves \$([\d,]+) to \$([\d,]+) a year", page).groups()
        assert words in page
        assert [int(end.replace(",", "")) for end in ends] == [
            round(saving[end], -2) for end in ("low", "high")
        ]


def test_every_obstacle_has_its_step():
    assert {f"step.advice.{name}" for name in get_args(Obstacle)} <= messages("en").keys()
