import os

import pytest

from reportgen.document.output.pdf import why_unavailable


@pytest.fixture
def pango():
    if reason := why_unavailable():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
