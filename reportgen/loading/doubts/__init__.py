"""A reading is chosen from names. These checks hold it against the rows.

Each looks at the survey, and passes over the rows only to confirm a suspicion. It refuses what cannot
be meant, and gives a Doubt for what probably is not. docs/input.md has how often each is right and wrong.
"""

from typing import Any

from reportgen.loading.doubts import labels, quantities, tables
from reportgen.loading.doubts.contradictions import contradictions
from reportgen.loading.doubts.surveyed import Surveyed
from reportgen.loading.readers import task_readers

CHECKS = (
    tables.in_opening,
    tables.counts,
    tables.unindexed_truth,
    tables.unused_label,
    tables.cut_off,
    labels.shifted,
    labels.markers,
    labels.odd_label,
    quantities.markers,
    quantities.other_scale,
)


def examine(data: Surveyed) -> dict[str, Any]:
    """The fields of the Source that say what was found."""
    tables.refuse_candidates(data)
    return {
        "doubts": [
            doubt
            for check in (*CHECKS, *task_readers()[data.recipe.plan.task.name].doubts)
            for doubt in check(data)
        ],
        "contradictions": dict(contradictions(data)),
    }
