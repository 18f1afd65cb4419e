"""--query, on SQLite files and on a real PostgreSQL."""

import datetime
import socket
import sqlite3
import sys
from contextlib import closing
from urllib.parse import quote

import duckdb
import numpy as np
import polars as pl
import pytest
import sqlalchemy

import reportgen
from reportgen.errors import shared
from reportgen.loading.sources import databases
from reportgen.options.databases import database_name
from reportgen.options.names import name_for
from reportgen.runner.starter import write_starter
from tests.loading import postgres
from tests.loading.postgres import PASSWORD
from tests.loading.seen import lacking, load, refusal
from tests.programs import need
from tests.projects import contents

pytestmark = pytest.mark.xdist_group("postgres")

DAYS = [datetime.date(2026, 3, day) for day in (1, 2)]
RANDOM = np.random.default_rng(0)
ROWS = pl.DataFrame(
    {
        "y_true": [None, *(RANDOM.random(1199) < 0.3).tolist()],
        "y_score": RANDOM.random(1200).round(3),
        "region": RANDOM.choice(["EU", "日本"], 1200),
        "day": DAYS * 600,
    }
)


@pytest.fixture
def sqlite(tmp_path):
    path = tmp_path / "prod #1.sqlite"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("create table scores (y_true, y_score, region, day)")
        database.executemany("insert into scores values (?, ?, ?, ?)", ROWS.cast({"day": pl.String}).rows())
    return path


@pytest.fixture(scope="module")
def server():
    need(postgres.initdb())
    with postgres.running() as running:
        with running.connect() as database:
            database.execute(
                "create table scores (y_true boolean, y_score numeric(4, 3), region text, day date)"
            )
            with database.cursor().copy("copy scores from stdin") as copy:
                for row in ROWS.rows():
                    copy.write_row(row)
        yield running


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    if request.param == "sqlite":
        return str(request.getfixturevalue("sqlite"))
    return request.getfixturevalue("server").url()


def test_a_query_gives_the_result_of_the_same_rows_in_parquet(database, tmp_path):
    ROWS.write_parquet(tmp_path / "rows.parquet")
    options = {"slice": ["region", "day"], "name": "rows", "as_of": DAYS[0]}
    ours = reportgen.evaluate(database, query="select * from scores", **options).to_dict()
    theirs = reportgen.evaluate(tmp_path / "rows.parquet", **options).to_dict()
    assert ours["source"].pop("files") in (["prod #1.sqlite"], ["postgres"])
    assert ours["source"].pop("query")
    del theirs["source"]["files"], theirs["source"]["query"]
    assert ours == theirs


def test_the_date_is_a_parameter_and_other_colons_are_text(database):
    query = "select y_true, y_score, ':date :x 5%' as region from scores where day = :date -- or :other"
    seen = load(database, query=query, as_of=DAYS[1], slice="region")
    assert seen.scores() == ROWS.filter(day=DAYS[1])["y_score"].to_list()
    assert set(seen.slices()) == {":date :x 5%"}
    assert "no rows for 2026-04-01" in refusal(database, query=query, as_of="2026-04-01")
    assert ":date" in refusal(database, query="select * from scores where day = '{date}'")


def test_postgresql_is_sent_the_date_apart_from_the_text(server):
    query = "select y_true, y_score::real, current_query() as sent from scores where day = :date::date - 1"
    seen = load(server.url(), query=query, as_of=DAYS[1], slice="sent")
    assert seen.scores() == ROWS.filter(day=DAYS[0]).drop_nulls()["y_score"].to_list()
    assert not any("2026" in text for text in seen.slices())


@pytest.mark.usefixtures("any_split")
def test_a_query_runs_once_and_its_columns_may_change_type(sqlite, monkeypatch):
    monkeypatch.setattr(databases, "_FIRST_ROWS", 1)
    monkeypatch.setattr(databases, "_FETCHED_VALUES", 2)
    rows = "values (1, 1), (null, null), ('0', 0.25), (1.0, '0.5'), (0, abs(random() % 1000000) / 1e6)"
    query = f"select column1 as y_true, column2 as y_score from ({rows})"
    with reportgen.loading.open_dataset(sqlite, reportgen.options.Options(query=query)) as dataset:
        first, second = (dataset.fold(lambda batch: batch.outputs[0].score.tolist()) for _ in range(2))
    assert first == second and first[:3] == [1, 0.25, 0.5]
    assert "row 4, column 'y_score': 'oops'" in refusal(sqlite, query=query.replace("'0.5'", "'oops'"))


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("select * from absent", "absent"),
        ("select nothing_here from scores", "nothing_here"),
        ("select from where", "syntax error"),
    ],
)
def test_a_bad_query_is_named_and_changes_nothing(database, query, cause):
    assert cause in refusal(database, query=query)
    assert len(load(database, query="select * from scores").truth) == 1199


WRITING = [
    "drop table scores",
    "delete from scores returning *",
    "with gone as (delete from scores returning *) select * from gone",
    "with kept as (select 1) delete from scores returning *",
    "select * from scores; commit; drop table scores; commit",
    "select $$'$$; commit; drop table scores; commit; --'",
    "select E'\\''; commit; drop table scores; commit; --'",
    "select * into copied from scores",
    "vacuum into 'copy'",
    "copy scores to 'copy'",
    "attach 'copy' as other",
]


@pytest.mark.parametrize(
    "url",
    [
        "sqlite:///x?timeout=30",
        "sqlite+pysqlite:///x",
        "sqlite:///file:x?uri=true&mode=rwc",
        "sqlite+pysqlite:///x?isolation_level=AUTOCOMMIT",
        "other:///x",
        "duckdb:///duck",
        "duck",
        "postgresql+psycopg",
        "postgresql+psycopg2",
    ],
)
def test_no_query_writes(url, request, sqlite, monkeypatch):
    """`other` stands for a database that cannot be opened read-only."""
    monkeypatch.chdir(sqlite.parent)
    sqlite.rename("x")
    sqlalchemy.dialects.registry.register("other", "sqlalchemy.dialects.sqlite.pysqlite", "dialect")
    if "duck" in url:
        with duckdb.connect("duck") as database:
            database.execute("create table scores as select i % 2 y_true, 0.5 y_score from range(1199) t(i)")
    if url.startswith("postgresql"):
        url = request.getfixturevalue("server").url().replace("postgresql", url) + "?autocommit=true"
    before = contents(sqlite.parent)
    for query in WRITING:
        assert "query" in refusal(url, query=query)
    assert (
        len(load(url, query="/* drop; */ select *, 'a; delete' as note from scores; -- done").truth) == 1199
    )
    assert contents(sqlite.parent) == before


def test_duckdb_s_floats_are_those_of_parquet(tmp_path):
    with duckdb.connect(tmp_path / "duck") as database:
        database.execute("create table t (y_true int, y_score float, p float[])")
        database.execute("insert into t values (1, 0.7, [0.3, 0.7]), (0, 0.1, [0.9, 0.1])")
    for options in ({"score": "y_score"}, {"probabilities": "p", "task": "binary"}):
        assert load(tmp_path / "duck", query="from t", **options).scores() == [0.7, 0.1]


def test_a_query_that_fails_midway_gives_no_report(server):
    query = "select n % 2 as y_true, 1.0 / (5000 - n) as y_score from generate_series(1, 9000) n"
    assert "division by zero" in refusal(server.url(), query=query)


def test_a_server_that_is_down_and_a_wrong_password_are_named(server):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and not listening
        down = refusal(postgres.Server(ours.getsockname()[1]).url(), query="select 1")
    assert not lacking(down, "cannot be reached", "refused")
    wrong = refusal(server.url("hunter2"), query="select 1")
    assert "authentication failed" in wrong
    assert shared(wrong) == "The database postgres refused the login: [withheld]"
    assert shared(down) == "The database postgres cannot be reached: [withheld]"
    assert not any(secret in down + wrong for secret in ("hunter2", "s3cr"))


@pytest.mark.parametrize("spelling", ["written", "variable", "whole"])
def test_no_password_reaches_a_report_or_the_history(server, tmp_path, monkeypatch, spelling):
    monkeypatch.setenv("DB_PASSWORD", PASSWORD)
    monkeypatch.setenv("DB_URL", server.url())
    url = {"written": server.url(), "variable": server.url("${DB_PASSWORD}"), "whole": "${DB_URL}"}[spelling]
    config = tmp_path / "reportgen.toml"
    config.write_text(
        f'data = "{url}"\nformat = "json,md"\n[[evaluation]]\nquery = "select * from scores"\n'
        '[[evaluation]]\nname = "bad"\nquery = "select * from absent"\n'
    )
    with pytest.warns(UserWarning, match="absent"):
        run = reportgen.run(config, jobs=1)
    assert [result.rows for result in run.results.values()] == [1199] and "absent" in run.errors["bad"]
    written = [path for path in (tmp_path / "reports").rglob("*") if path.is_file()]
    told = b"".join(path.read_bytes() + bytes(path) for path in written) + run.errors["bad"].encode()
    assert len(written) > 3 and b"s3cr" not in told and b"127.0.0.1" not in told


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:hunter2@db",
        "postgresql://ann:hun/ter2?x@db/prod",
        "postgresql://ann:hun@ter2@db:5432",
        "postgresql://db/prod?password=hun@x/ter2",
        "mssql+pyodbc:///?odbc_connect=" + quote("Server=db;PWD=hunter2"),
    ],
)
def test_a_database_is_named_without_its_secrets(url):
    """Nothing is opened: without a query, a URL is refused."""
    told = " ".join([database_name(url), name_for(url), refusal(url)])
    assert "--query" in told and "hun" not in told and "ter2" not in told


def test_what_is_missing_is_named(sqlite, file, monkeypatch):
    assert not lacking(refusal(sqlite), "SQLite", "'scores'", "--query")
    assert "needs a database" in refusal(file("y_true,y_pred\n1,1\n"), query="select 1")
    assert "No such file" in refusal(f"sqlite:///{sqlite}.absent", query="select 1")
    assert not sqlite.with_name(f"{sqlite.name}.absent").exists()
    monkeypatch.delenv("ABSENT", raising=False)
    assert "ABSENT is not set" in refusal("${ABSENT}", query="select 1")
    assert "driver for klingon" in refusal("klingon:///prod", query="select 1")
    monkeypatch.setitem(sys.modules, "sqlalchemy", None)
    assert "sql extra" in refusal("klingon:///prod", query="select 1")
    assert len(load(f"sqlite:///{sqlite}", query="select * from scores").truth) == 1199


def test_init_writes_a_config_for_a_query(sqlite, tmp_path):
    values = {"query": "select *\nfrom scores", "format": "json"}
    assert write_starter([str(sqlite)], values, tmp_path / "reportgen.toml")
    assert [result.rows for result in reportgen.run(tmp_path / "reportgen.toml").results.values()] == [1199]
