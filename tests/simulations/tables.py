"""`make simulate`: the tables of docs/rates.md."""

import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from docs.generate import table
from tests.simulations.findings import false_alarms
from tests.simulations.intervals import FAMILIES, family_coverage
from tests.simulations.scenarios import scenarios

SIZES = (100, 500, 5000)


def _coverage(scenario, draws):
    return {rows: family_coverage(scenario, rows, draws) for rows in SIZES}


def _alarms(scenario, draws):
    kinds = [False] if scenario.task == "regression" or scenario.shape != "normal" else [False, True]
    return [(rows, false_alarms(scenario, rows, draws, labels)) for rows in SIZES for labels in kinds]


def coverage_tables(pool, draws):
    drawn, found = list(scenarios()), defaultdict(lambda: defaultdict(dict))
    for scenario, by_size in zip(drawn, pool.map(_coverage, drawn, [draws] * len(drawn)), strict=True):
        for rows, shares in by_size.items():
            for family, share in shares.items():
                found[family][rows][scenario] = share
    spans = [
        [
            family,
            *(f"{min(found[family][n].values()):.1%} – {max(found[family][n].values()):.1%}" for n in SIZES),
        ]
        for family in FAMILIES
    ]
    outside = [
        [family, str(scenario), f"{rows:,}", f"{share:.1%}"]
        for family in FAMILIES
        for rows, shares in found[family].items()
        for scenario, share in shares.items()
        if share < 0.92 or (rows == 5000 and share > 0.98)
    ]
    return table(["Intervals", *(f"{n:,} rows" for n in SIZES)], spans), table(
        ["Outside the target", "Scenario", "Rows", "Held"], outside
    )


def alarm_table(pool, draws):
    drawn, found = (
        list(scenarios(("normal", "mixed", "tied", "noise"))),
        defaultdict(lambda: defaultdict(list)),
    )
    for runs in pool.map(_alarms, drawn, [draws] * len(drawn)):
        for rows, shares in runs:
            for name, share in shares.items():
                found[name][rows].append(share)
    lines = [
        [name, *(f"{sum(s) / len(s):.1%} ({max(s):.1%})" for s in by_size.values())]
        for name, by_size in found.items()
    ]
    return table(["Raised with nothing to find", *(f"{n:,} rows" for n in SIZES)], lines)


if __name__ == "__main__":
    draws = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        print(*coverage_tables(pool, draws), sep="\n", flush=True)
        print(alarm_table(pool, draws // 5))
