"""Finding what a row is known by from night to night, so that nights on the same rows can be paired."""

from contextlib import suppress
from functools import partial

from reportgen.errors import InputError
from reportgen.loading.dataset import Dataset
from reportgen.loading.features import named_like_an_id
from reportgen.loading.names import matches
from reportgen.nightly.measure.signs import MOST_ROWS, tally_pairing
from reportgen.nightly.record.profile import SignedMeans
from reportgen.options import Options

_MOST_GUESSED_IDS = 3


def signed_means(rows: Dataset, options: Options) -> dict[str, SignedMeans]:
    """By model. The key is the cluster, the id, or a column that is named like one and is one."""
    if rows.lines > MOST_ROWS or options.time:  # a forecast's ranges rest on blocks of time
        return {}
    tally = partial(tally_pairing, rows.plan)
    if "cluster" in rows.plan.columns:
        return rows.fold(tally).signed_means(clustered=True)
    header = rows.input.engine.tables[0].header
    named = [header[at] for name in options.id for at in matches(name, header)]
    for name in named or list(filter(named_like_an_id, header))[:_MOST_GUESSED_IDS]:
        with suppress(InputError):  # a column of lists is no id
            if rows.has(name) and (
                means := rows.clustered_by(name).fold(tally).signed_means(clustered=False)
            ):
                return means
    return {}
