"""s3:// against moto on loopback. The endpoint and keys are always set, so no client looks elsewhere."""

import gzip
import io
import json
import os
import subprocess
import sys

import boto3
import deltalake
import polars as pl
import pytest
from moto.moto_server.werkzeug_app import DomainDispatcherApplication
from moto.server import ThreadedMotoServer

from reportgen.errors import InputError
from reportgen.loading import limits, open_dataset
from reportgen.options import Options
from tests.loading.seen import lacking, load, refusal

ROWS = pl.DataFrame({"y_true": [1, 0], "y_score": [0.8, 0.3]})
TEXT = ROWS.write_csv()


@pytest.fixture(scope="module")
def put():
    server = ThreadedMotoServer(ip_address="127.0.0.1", port=0, verbose=False)
    server.start()
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ALLOW_HTTP": "true",
        "AWS_REGION": "us-east-1",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_EC2_METADATA_DISABLED": "true",
        # Polars' own client does not know that switch.
        "AWS_METADATA_ENDPOINT": f"http://127.0.0.1:{server.get_host_and_port()[1]}/none",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in settings.items():
            patch.setenv(name, value)
        client = boto3.client("s3")
        client.create_bucket(Bucket="scores")

        def upload(key, content):
            client.put_object(Bucket="scores", Key=key, Body=content)
            return f"s3://scores/{key}"

        yield upload
        client.close()
    server.stop()


def parquet(frame):
    content = io.BytesIO()
    frame.write_parquet(content)
    return content.getvalue()


@pytest.mark.usefixtures("any_split")
@pytest.mark.parametrize(
    ("key", "content"),
    [
        ("one.parquet", parquet(ROWS)),
        ("one.csv", TEXT),
        ("one.csv.gz", gzip.compress(TEXT.encode(), mtime=0)),
        ("messy.csv", "\ufeffMarch\r\n\r\ny_true;y_score\r\n1;0,8\r\n\r\n0;0,3"),
        ("mac.csv", TEXT.replace("\n", "\r")),
        ("one.jsonl", ROWS.write_ndjson()),
        ("one.json", json.dumps(ROWS.to_dicts(), indent=1)),
    ],
    ids=lambda value: value if str(value).count(".") in (1, 2) and len(value) < 15 else "",
)
def test_an_object(put, key, content):
    seen = load(put(key, content))
    assert (seen.content, seen.source.files) == (load(ROWS).content, [key])


def test_globs_and_folders(put):
    swapped = pl.DataFrame({"y_score": [0.5], "y_true": [True]})
    put("parts/_SUCCESS", "")
    for folder, frame in (("region=EU", ROWS), ("region=US", swapped)):
        put(f"parts/{folder}/part-0.parquet", parquet(frame))
        put(f"texts/{folder}/part-0.csv", frame.write_csv())
    for url in ("s3://scores/parts/", "s3://scores/parts/*/*.parquet", "s3://scores/texts/**/*.csv"):
        seen = load(url, slice="region")
        assert (seen.scores(), seen.slices(), seen.source.file_count) == (
            [0.8, 0.3, 0.5],
            ["EU", "EU", "US"],
            2,
        )


@pytest.mark.parametrize("key", ["again.csv", "again.parquet"])
def test_a_replaced_object_is_read_afresh(put, key):
    for frame in (ROWS, ROWS.reverse()):
        url = put(key, frame.write_csv() if key.endswith("csv") else parquet(frame))
        assert load(url).scores() == frame["y_score"].to_list()


def test_faults_are_named(put):
    assert "bad.csv, line 5, column 'y_score': 'oops'" in refusal(put("bad.csv", TEXT + "\n1,oops\n"))
    assert not lacking(refusal(put("latin.csv", b"y_true,y_pred\n\xe9,a\n")), "latin.csv", "UTF-8")
    for name in ("absent.csv", "absent.parquet", "absent/*.parquet", "absent/*.csv"):
        assert "absent" in refusal(f"s3://scores/{name}")


def test_a_prefix_leaves_out_uncommitted_parts(put):
    put("job/part-0.parquet", parquet(ROWS))
    put("job/_temporary/0/part-1.parquet", parquet(ROWS.reverse()))
    for url in ("s3://scores/job/", "s3://scores/job/**/*.parquet"):
        assert load(url).scores() == [0.8, 0.3]


def test_tables_with_a_log(put, tmp_path):
    for frame in (ROWS.reverse(), ROWS):
        frame.write_delta(tmp_path, mode="overwrite")
    for path in (path for path in tmp_path.rglob("*") if path.is_file()):
        put(f"delta/{path.relative_to(tmp_path)}", path.read_bytes())
    for url in ("s3://scores/delta", "s3://scores/delta/"):
        assert load(url).scores() == [0.8, 0.3]
    assert "parts of the Delta table" in refusal("s3://scores/delta/**/*.parquet")
    put("ice/metadata/00001-a.metadata.json", "{}")
    put("ice/data/day=1/a.parquet", parquet(ROWS))
    assert "Iceberg" in refusal("s3://scores/ice/")


def test_parquet_is_known_without_its_suffix(put):
    put("athena/manifest", "no data")
    put("athena/b.parquet", parquet(ROWS))
    assert load(put("athena/20260101_00001_a", parquet(ROWS))).scores() == [0.8, 0.3]
    assert load("s3://scores/athena/2026*").scores() == [0.8, 0.3]
    assert load("s3://scores/athena/").scores() == [0.8, 0.3] * 2
    assert load(put("text", TEXT)).scores() == [0.8, 0.3]


def test_a_stream_s_log_and_a_lone_checkpoint_are_heeded(put, tmp_path):
    put("sink/a.parquet", parquet(ROWS.reverse()))
    entry = {"path": put("sink/b.parquet", parquet(ROWS)).replace("s3:", "s3a:"), "action": "add"}
    put("sink/_spark_metadata/0", f"v1\n{json.dumps(entry)}")
    for frame in (ROWS.reverse(), ROWS):
        frame.write_delta(tmp_path, mode="overwrite")
    deltalake.DeltaTable(tmp_path).create_checkpoint()
    for path in (path for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".json"):
        put(f"cleaned/{path.relative_to(tmp_path)}", path.read_bytes())
    for url in ("s3://scores/sink/", "s3://scores/cleaned/"):
        assert load(url).scores() == [0.8, 0.3]


@pytest.mark.parametrize("key", ["changing.csv", "changing.parquet"])
def test_an_object_that_is_replaced_between_passes_is_refused(put, key, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_BYTES", 0)
    written = pl.DataFrame.write_csv if key.endswith("csv") else parquet
    with open_dataset(put(key, written(ROWS)), Options()) as dataset:
        put(key, written(ROWS.with_columns(pl.col("y_score").reverse())))
        with pytest.raises(InputError, match="changed while"):
            dataset.fold(lambda batch: len(batch.truth))


def test_an_aws_profile_gives_the_keys(put, tmp_path, monkeypatch):
    url, signed = put("profile.parquet", parquet(ROWS)), []
    (tmp_path / "config").write_text(
        "[profile night]\naws_access_key_id = NIGHTKEY\naws_secret_access_key = testing\n[profile bare]\n"
    )
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    serve = DomainDispatcherApplication.__call__

    def recording(app, request, respond):
        signed.append(request.get("HTTP_AUTHORIZATION", ""))
        return serve(app, request, respond)

    monkeypatch.setattr(DomainDispatcherApplication, "__call__", recording)
    monkeypatch.setenv("AWS_PROFILE", "night")
    # Polars keeps the keys that it found first for as long as its process lives.
    command = [
        sys.executable,
        "-m",
        "reportgen",
        "evaluate",
        url,
        "--format",
        "json",
        "--out",
        tmp_path / "out",
    ]
    subprocess.run(command, check=True, capture_output=True)
    assert signed and all("Credential=NIGHTKEY/" in header for header in signed)
    for profile, words in (("absent", "could not be found"), ("bare", "no credentials")):
        monkeypatch.setenv("AWS_PROFILE", profile)
        assert not lacking(refusal(url), profile, words)
    monkeypatch.setitem(sys.modules, "boto3", None)
    assert "s3 extra" in refusal(url)
