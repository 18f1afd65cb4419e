"""The tables of docs/rates.md: python -m tests.simulations.gathering [DRAWS] [TABLE ...]"""

import sys
from collections import defaultdict
from itertools import product

import numpy as np

from docs.generate import table
from tests.simulations.clustered import Design, coverage, false_findings, width_cost
from tests.simulations.gathered import SITUATIONS, fired, reweighted_coverage
from tests.simulations.scenarios import Scenario

SCENARIOS = (Scenario("binary", "normal"), Scenario("multiclass", "even"), Scenario("regression", "normal"))
DESIGNS = [
    Design(clusters, uneven, each=each) for (clusters, each), uneven in product([(30, 20), (150, 8)], (0, 1))
]


def ranges(draws):
    lines = []
    for design in DESIGNS:
        held, verdicts = zip(*(coverage(scenario, design, draws) for scenario in SCENARIOS), strict=True)
        by_metric = defaultdict(list)
        for name, share in (pair for task in held for pair in task.items()):
            by_metric[name].append(share)
        lowest = min(by_metric, key=lambda name: np.mean(by_metric[name]))
        means = [f"{np.mean(list(task.values())):.1%}" for task in held]
        lines.append(
            [
                str(design),
                *means,
                f"{np.mean(by_metric[lowest]):.0%} (`{lowest}`)",
                f"{np.mean(verdicts):.1%}",
            ]
        )
    return table(["Clusters", "Binary", "Multiclass", "Regression", "Lowest metric", "False verdicts"], lines)


def findings(draws):
    lines = []
    for design in DESIGNS:
        raised = np.mean([false_findings(scenario, design, draws // 4) for scenario in SCENARIOS], axis=0)
        cost = np.mean([width_cost(scenario, design, max(draws // 10, 1)) for scenario in SCENARIOS])
        lines.append([str(design), *(f"{share:.1%}" for share in raised), f"{cost - 1:+.0%}"])
    return table(["Clusters", "False weak slice", "False miscalibration or bias", "Needless width"], lines)


def rules(draws):
    lines = [
        [f"`{each.code}`", each.title, "yes" if each.is_there else "no", f"{fired(each, draws // 2):.0%}"]
        for each in SITUATIONS
    ]
    held = f"The reweighted recall's range held in {reweighted_coverage(draws):.0%} of draws.\n"
    return table(["Finding", "Situation", "Should it fire?", "Fired"], lines) + "\n" + held


if __name__ == "__main__":
    draws, *names = sys.argv[1:] or ["400"]
    for make in (ranges, findings, rules):
        if not names or make.__name__ in names:
            print(make(int(draws)), flush=True)
