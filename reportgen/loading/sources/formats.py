"""What a file is, by its first bytes or else its name."""

import zipfile
from pathlib import Path, PurePath

import polars as pl

from reportgen.errors import InputError, cited
from reportgen.loading.sources.streams import is_url

DELIMITED = {".csv", ".tsv", ".tab", ".txt"}
JSON = {".json", ".jsonl", ".ndjson"}
PARQUET = {".parquet", ".pq"}
WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
EVAL_LOG = ".eval"
PAR1 = b"PAR1"
ZIP = b"PK\x03\x04"
WORKBOOK_MARKS = (ZIP, b"\xd0\xcf\x11\xe0")
SQLITE = b"SQLite format 3\0"
MARK_BYTES = 16

_NOT_READ = (
    # What it is, its suffixes, and how it starts.
    ("an ARFF file", (".arff",), ()),
    ("an Arrow or Feather file", (".arrow", ".feather", ".ipc"), (b"ARROW1", b"FEA1")),
    ("an Avro file", (".avro",), (b"Obj\x01",)),
    ("an ORC file", (".orc",), (b"ORC\n", b"ORC\0")),
    ("an HDF5 file", (".h5", ".hdf5"), (b"\x89HDF",)),
    ("a Python pickle", (".pkl", ".pickle", ".joblib"), (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")),
    ("a PyTorch file", (".pt", ".pth"), ()),
    ("one NumPy array without a name (an .npz with y_true and y_score is read)", (".npy",), (b"\x93NUMPY",)),
    ("an R data file", (".rds", ".rdata", ".rda"), (b"RDX2\n", b"RDX3\n")),
    ("a MATLAB file", (".mat",), (b"MATLAB 5.0", b"MATLAB 7.3")),
    ("a SAS file", (".sas7bdat", ".xpt"), ()),
    ("an SPSS file", (".sav",), (b"$FL2",)),
    ("a Stata file", (".dta",), (b"<stata_dta>",)),
    ("a PDF document", (".pdf",), (b"%PDF-",)),
    ("a web page or XML", (".html", ".htm", ".xml"), (b"<!DOCTYPE", b"<!doctype", b"<html", b"<?xml")),
    ("a Git LFS pointer, not the data (git lfs pull fetches that)", (), (b"version https://",)),
    ("a zip archive", (".zip",), ()),
    ("a tar or 7z archive", (".tar", ".tgz", ".7z"), (b"7z\xbc\xaf",)),
    ("compressed with bzip2", (".bz2",), (b"BZh91AY",)),
    ("compressed with xz", (".xz",), (b"\xfd7zXZ",)),
    ("compressed with Zstandard", (".zst",), (b"\x28\xb5\x2f\xfd",)),
)


def suffix_of(location: str) -> str:
    return PurePath(location.lower().removesuffix(".gz")).suffix


def mark_of(location: str, name: str) -> bytes:
    """Its first bytes. Of an object in storage, only whether it is Parquet can be had without fetching it."""
    try:
        if not is_url(location):
            with Path(location).open("rb") as stream:
                return stream.read(MARK_BYTES)
        pl.scan_parquet(location, glob=False, hive_partitioning=False).collect_schema()
    except (OSError, pl.exceptions.PolarsError) as error:
        if "out of specification" in str(error):
            return b""
        raise InputError(
            f"{name} cannot be read: {getattr(error, 'strerror', None) or cited(error)}"
        ) from None
    return PAR1


def is_duckdb(mark: bytes) -> bool:
    """A checksum, the word, and a small version number."""
    return mark[8:12] == b"DUCK" and mark[14:16] == b"\0\0"


def format_not_read(suffix: str, mark: bytes) -> str | None:
    """The words for it, if the file is of a kind that is known and not read."""
    by_mark = (words for words, _, marks in _NOT_READ if mark.startswith(marks))
    return next(by_mark, None) or next((words for words, own, _ in _NOT_READ if suffix in own), None)


def is_arff(beginning: bytes) -> bool:
    lines = (line.strip() for line in beginning.lower().splitlines())
    return next((line for line in lines if line and line[:1] != b"%"), b"").startswith(b"@relation")


def zip_members(location: str) -> tuple[str, ...]:
    """None if the archive is broken."""
    try:
        with zipfile.ZipFile(location) as archive:
            return tuple(archive.namelist())
    except zipfile.BadZipFile:
        return ()
