from pathlib import Path

import numpy as np
import pytest

from reportgen import InputError
from reportgen.options.validation import parse_options


def test_values_are_taken_as_people_write_them():
    options = parse_options(
        {
            "score": "p",
            "positive": np.int64(1),
            "format": "HTML, pdf",
            "class_names": {True: "fraud"},
            "out": Path("there"),
            "priority": "Recall",
            "threshold": None,
            "as_of": "2026/1/5",
        }
    )
    assert options.as_of.isoformat() == "2026-01-05"
    assert (options.score, options.positive, options.format) == (("p",), "1", ("html", "pdf"))
    assert (options.class_names, options.out, options.priority) == ({"True": "fraud"}, "there", "recall")


@pytest.mark.parametrize(
    ("values", "says"),
    [
        ({"treshold": 0.3}, "Did you mean 'threshold'"),
        ({"min-recall": 0.3}, "Did you mean 'min_recall'"),
        ({"task": "regresion"}, "Did you mean 'regression'"),
        ({"format": "html,pptx"}, "--format cannot be 'pptx'"),
        ({"format": []}, "--format needs"),
        ({"min_recall": 80}, "--min-recall cannot be 80"),
        ({"threshold": float("nan")}, "--threshold cannot be 'nan'"),
        ({"as_of": "01/05/2026"}, "Write the year first"),
        ({"title": "\udcff"}, "not valid UTF-8"),
        ({"cost_fp": 1}, "--cost-fp needs --cost-fn"),
        ({"cost_fp": 0, "cost_fn": 0}, "cannot both be 0"),
    ],
)
def test_a_wrong_option_is_named_with_its_remedy(values, says):
    with pytest.raises(InputError, match=says):
        parse_options(values)
