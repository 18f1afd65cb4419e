"""The law of shared outputs: no cell from an error, no host or user, no small group, nobody's identifier."""

import ast
import json
import pickle
import sqlite3
import threading
import warnings
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import reportgen
from reportgen.errors import InputError, cited, listed, named, shared
from reportgen.loading.cells.faults import ValueFault
from reportgen.options.location import ConfigLocation
from tests.projects import contents, write_config
from tests.simulations.identifiers import HARMLESS, PERSONAL, is_skipped

CANARY = "Zq9"
CELLS = [f"Jane {CANARY}", f"O'{CANARY}", f'"{CANARY}" it\'s', f"+{CANARY}\\", f"{CANARY}” \x1e {CANARY}"]
ROWS = 120


def scores(rows=ROWS):
    random = np.random.default_rng(0)
    truth = np.arange(rows) % 2
    return {"y_true": truth, "y_score": (0.3 * truth + 0.7 * random.random(rows)).round(4)}


def bad_inputs(cell):
    """By name: the files, and the options. The first file is the data."""
    ids, days = np.arange(ROWS), (np.datetime64("2024-01-01") + np.arange(ROWS)).astype(str)
    codes, amounts = ids % 3, {"y_true": ids + 0.5, "y_pred": ids + 0.25}
    everyone = [f"{cell} {at}" for at in ids]

    def among(values, times=1):
        return [*map(str, values[:-times]), *[cell] * times]

    def table(base=None, **columns):
        return pl.DataFrame((base or scores()) | columns).write_csv()

    return {
        "score": ([table(y_score=among(scores()["y_score"]))], {}),
        "truth": ([table(y_true=among(ids % 2))], {}),
        "stray_class": ([table({"y_true": among(codes), "y_pred": codes})], {}),
        "other_labels": ([table({"y_true": everyone, "y_pred": codes})], {}),
        "which_positive": ([table(y_true=among(["a"] * ROWS, 60))], {}),
        "positive": ([table(y_true=among(["a"] * ROWS, 60))], {"positive": "b"}),
        "weight": ([table(w=among(ids))], {"weight": "w"}),
        "list": ([table({"y_true": codes, "p": among(["[0.2, 0.3, 0.5]"] * ROWS)})], {"probabilities": "p"}),
        "band": ([table(age=among(ids))], {"slice": "age"}),
        "date": ([table(day=among(days))], {"slice": "day"}),
        "time": ([table(amounts, day=among(days))], {"time": "day"}),
        "series": ([table(amounts, day=ids // 2, shop=[cell] * ROWS)], {"time": "day", "series": "shop"}),
        "where": ([table(who=everyone)], {"where": "who=nobody"}),
        "split": ([table(part=everyone)], {"split": "part"}),
        "holdout": ([table(part=everyone)], {"split": "part", "holdout": "test"}),
        "group": ([table(g=[cell] * ROWS)], {"protected": "g", "reference_group": {"g": "x"}}),
        "twice": ([table(id=among(ids, 2)), table(id=ids)], {"id": "id"}),
        "unmatched": ([table(id=everyone), table(id=ids)], {"id": "id"}),
        "unpaired": ([table(id=ids // 2, m=[cell] * ROWS)], {"models_by": "m", "id": "id"}),
        "disagreeing": (
            [table(y_true=[cell, "b"] * 60, id=ids // 2, m=[cell, "b"] * 60)],
            {"models_by": "m", "id": "id"},
        ),
        "extra_field": ([table() + f"1,0.5,{CANARY}\n"], {}),
        "open_quote": ([table() + f'1,"{CANARY}\n'], {}),
        "no_header": ([f"{CANARY},{CANARY}b\na,b\nc,d\n"], {}),
        "no_such_column": ([f"y_true,{CANARY}\n1,2\n0,3\n"], {"score": "p"}),
        "json_keys": ([json.dumps({cell: {"a": 1}, "b": {"a": 2}}, indent=1)], {}),
        "json_line": ([f'{{"y_true": 1, "y_score": 0.5}}\n{{"y_true": {CANARY}}}\n'], {}),
        "parquet": ([f"PAR1{CANARY}"], {}),
    }


@pytest.fixture
def inbox():
    """A chat server on loopback: its address, and the messages that it got."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield f"json://127.0.0.1:{server.server_port}", received
        server.shutdown()
        thread.join()


def nightly(folder, *evaluations, **defaults):
    """The run, and all that it wrote."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        done = reportgen.run(write_config(folder, *evaluations, **defaults), jobs=1)
    return done, b"".join(contents(folder / "reports").values()).decode(errors="replace")


def test_a_bad_cell_is_shown_to_whoever_runs_it_and_to_nobody_else(tmp_path, inbox):
    evaluations = []
    for turn, name in enumerate(bad_inputs("")):
        texts, options = bad_inputs(CELLS[turn % len(CELLS)])[name]
        files = [f"{name}{at}.csv" for at in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            (tmp_path / file).write_text(text, "utf-8")
        options = {
            key: ["=".join(*own.items())] if isinstance(own, dict) else own for key, own in options.items()
        }
        evaluations.append(
            {"name": name, "data": files[0], **options, **dict(zip(["truth_file"], files[1:], strict=False))}
        )
    with closing(sqlite3.connect(tmp_path / "db")) as database:
        database.execute("create table t (a)")
    evaluations.append({"name": "driver", "data": "db", "query": f"select json_extract('1', '{CANARY}')"})
    evaluations.append({"name": "no_url", "data": f"host=db user={CANARY}", "query": "select 1"})
    done, written = nightly(tmp_path, *evaluations, deliver=[inbox[0]])
    assert len(done.errors) == len(evaluations) == len(inbox[1])
    assert {name for name, error in done.errors.items() if CANARY not in error} == {
        "open_quote",
        "json_line",
        "parquet",
    }
    assert CANARY not in written and CANARY.encode() not in b"".join(inbox[1])
    assert "score0.csv, line 121, column 'y_score': [withheld] is not a number" in written
    assert "time0.csv, line 121, column 'day'" in written


def test_the_text_of_an_unexpected_exception_is_not_shared(tmp_path, monkeypatch):
    def crash(*_):
        raise RuntimeError(f"no key {CANARY}”\n{CANARY}")

    monkeypatch.setattr("reportgen.runner.night.judge_night", crash)
    done, written = nightly(tmp_path)
    assert CANARY in done.errors["fraud"] and CANARY not in written and "RuntimeError" in written


@pytest.mark.parametrize("cell", CELLS)
def test_it_holds_through_pickling_wrapping_and_a_config_s_prefix(cell):
    error = pickle.loads(pickle.dumps(ValueFault("age", cell, "isn't the column's kind.", "missing")))
    with pytest.raises(InputError) as caught, ConfigLocation("a.toml", {"missing": 3}, "m").faults():
        raise error
    assert (
        str(caught.value)
        == f"a.toml, line 3, evaluation 'm': Column 'age': {cell!r} isn't the column's kind."
    )
    assert shared(caught.value.marked).endswith("'m': Column 'age': [withheld] isn't the column's kind.")
    for text in (f"'90s.csv: {error}", f"{named('a')} {listed([cell, cell])}", f"It failed: {cited(cell)}"):
        assert CANARY not in shared(InputError(text).marked)


def test_a_url_is_shared_without_its_host_user_and_signature():
    told = shared("No file matches https://ann:pw@files.test/in/a.csv?sig=Zq9. a.csv?sig=Zq9, line 2")
    assert told == "No file matches …/in/a.csv. a.csv, line 2"


def test_no_code_that_sees_rows_puts_a_library_s_words_into_a_message_uncited():
    root, bare = Path(reportgen.__file__).parent, []
    for path in (
        p
        for own in ("loading", "engine", "tasks", "analyses", "document")
        for p in (root / own).rglob("*.py")
    ):
        for handler in (
            node
            for node in ast.walk(ast.parse(path.read_text("utf-8")))
            if isinstance(node, ast.ExceptHandler)
        ):
            values = (
                ast.unparse(node.value) for node in ast.walk(handler) if isinstance(node, ast.FormattedValue)
            )
            bare += [path.name for value in values if value in (handler.name, f"str({handler.name})")]
    assert not bare


def rare(rows, times, common=("a", "b")):
    return [CANARY] * times + [common[at // 2 % len(common)] for at in range(times, rows)]


@pytest.mark.parametrize("times", [4, 5])
@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({}, {"slice": "g"}),
        ({}, {"protected": "g", "prevalence": 0.1}),
        ({}, {"split": "g", "holdout": "a", "appendix": "credit"}),
        ({"w": [1000] * 5 + [1] * (ROWS - 5)}, {"features": "g", "weight": "w"}),
    ],
    ids=["slice", "protected", "part", "history"],
)
def test_a_group_is_named_only_from_five_rows(tmp_path, times, columns, options):
    pl.DataFrame(scores() | {"g": rare(ROWS, times)} | columns).write_csv(tmp_path / "in.csv")
    done, written = nightly(tmp_path, {"data": "in.csv", **options}, format="json,md")
    assert done.results and (CANARY in written) == (times == 5)


def test_small_groups_count_together_and_what_is_still_too_small_is_accounted_for(tmp_path):
    groups = ["x", "y"] * 3 + ["a"] * (ROWS - 6)
    data = scores() | {
        "pooled": groups,
        "lone": [None] + ["a"] * (ROWS - 1),
        "email": np.arange(ROWS).astype(str) + "@",
    }
    result = reportgen.evaluate(
        data, slice=["pooled", "lone", "email"], protected="lone", out=tmp_path, format="html"
    )
    assert [(part.column, part.value, part.rows) for part in result.models[0].slices] == [
        ("pooled", "a", ROWS - 6),
        ("pooled", "(others)", 6),
        ("lone", "a", ROWS - 1),
        ("email", "(others)", ROWS),
    ]
    assert [column.folded for column in result.slice_columns] == [2, 1, ROWS]
    assert "never shown, which leaves out 1 " in (tmp_path / "report.html").read_text("utf-8")


def test_only_the_rows_that_are_judged_make_a_group_large_enough():
    part = ["test"] * 2 + ["train"] * 38 + ["test"] * (ROWS - 40)
    result = reportgen.evaluate(scores() | {"g": rare(ROWS, 40), "part": part}, split="part", slice="g")
    assert CANARY not in result.model_dump_json()


def test_a_crossing_of_large_groups_may_be_too_small():
    data = scores() | {"sex": ["f"] * 60 + ["m"] * 60, "age": ["old"] * 58 + ["young"] * 62}
    crossed = reportgen.evaluate(data, protected=["sex", "age"]).fairness[-1]
    assert [group.rows for group in (crossed.reference, *crossed.others)] == [60, 58]
    assert crossed.rows_left_out == 2


def test_a_report_of_under_five_rows_has_no_groups(tmp_path):
    data = scores(8) | {"g": [CANARY] * 8, "part": ["train"] * 4 + ["test"] * 4}
    reportgen.evaluate(data, protected="g", split="part", out=tmp_path, format="html,json,md")
    assert not any(CANARY.encode() in content for content in contents(tmp_path).values())


def test_short_series_are_not_named():
    random = np.random.default_rng(0)
    data = {"who": np.repeat([f"{CANARY}{at}" for at in range(40)], 5), "t": np.tile(np.arange(5), 40)}
    data |= {"y_true": random.normal(size=200), "y_pred": random.normal(size=200)}
    assert CANARY not in reportgen.evaluate(data, time="t", series="who").model_dump_json()


@pytest.mark.parametrize("name", PERSONAL)
def test_a_pattern_takes_no_column_of_identifiers(name):
    assert is_skipped(PERSONAL[name], np.random.default_rng(0), 30)


@pytest.mark.parametrize("name", HARMLESS)
def test_a_pattern_takes_their_look_alikes(name):
    assert not is_skipped(HARMLESS[name], np.random.default_rng(0), 30)


def test_recurring_identifiers_are_stored_only_if_their_column_is_named(tmp_path):
    people = [f"{CANARY}{at % 9}@mail.test" for at in range(1500)]
    late = ["web", "shop"] * 600 + people[:300]
    pl.DataFrame(scores(1500) | {"who": people, "channel": late}).write_csv(tmp_path / "in.csv")
    done, written = nightly(tmp_path, {"data": "in.csv", "features": "*"})
    search = done.results["in"].segment_search
    assert (search.features, search.skipped) == (["channel"], {"who": "id"}) and CANARY not in written
    assert CANARY in nightly(tmp_path, {"data": "in.csv", "features": "who"})[1]
