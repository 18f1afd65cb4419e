"""TREC's runs and qrels, which have no header. They become tables with the usual names."""

import re

from reportgen.errors import InputError
from reportgen.loading.sources import formats
from reportgen.loading.sources.delimited import SPACES, Delimited
from reportgen.loading.sources.files import File
from reportgen.loading.sources.streams import Text
from reportgen.options import Options

RUN = ("query_id", "Q0", "doc_id", "rank", "score", "run")
QRELS = ("query_id", "iteration", "doc_id", "relevance")

_NUMBER = r"[-+]?[\d.]+([eE][-+]?\d+)?"
_LINES = {
    RUN: re.compile(rf"\S+ ([Qq]\d|0) \S+ \d+ {_NUMBER} \S+"),
    QRELS: re.compile(rf"\S+ ([Qq]0|[\d.]+) \S+ {_NUMBER}"),
}
_OTHER_FORMATS = {*formats.PARQUET, *formats.JSON, *formats.WORKBOOKS, ".csv", ".npz"}


def trec_table(file: File, options: Options) -> Delimited | None:
    if options.columns or file.is_delta or formats.suffix_of(file.location) in _OTHER_FORMATS:
        return None
    text = Text(file.link or file.location, file.name, options.encoding)
    try:
        lines = text.beginning().decode(errors="replace").splitlines()
    except (InputError, LookupError, ValueError):  # opening it as any other file will say why
        return None
    first = next((line for line in lines if line.strip()), "")
    fields = first.split()
    header = next((names for names, line in _LINES.items() if line.fullmatch(" ".join(fields))), None)
    # Without the Q0, any table of numbers might pass for one.
    if header is None or not (fields[1].upper() == "Q0" or options.truth_file):
        return None
    return Delimited(text, header, "\t" if first == "\t".join(fields) else SPACES, len(header), first_line=1)
