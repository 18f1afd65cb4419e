import pytest

from reportgen.loading import limits


@pytest.fixture
def file(tmp_path):
    """Writes text or bytes exactly as given, and returns the path."""

    def write(content, name="in.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture(params=["whole", "in pieces"])
def any_split(request, monkeypatch):
    """Once as usual, and once in batches of a few rows that are read again for every pass."""
    if request.param == "in pieces":
        monkeypatch.setattr(limits, "BATCH_ROWS", 7)
        monkeypatch.setattr(limits, "PREVIEW_ROWS", 2)
        monkeypatch.setattr(limits, "KEPT_BYTES", 0)
