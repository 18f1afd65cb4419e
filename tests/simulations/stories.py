"""How often what is told of a release, of grown errors and of a moved input's group is right.

python -m tests.simulations.stories
"""

import datetime
from collections import Counter
from dataclasses import replace

import numpy as np

from reportgen.nightly.measure.moved_groups import moved_group, tally_groups
from reportgen.nightly.measure.outcomes import outcome_of
from reportgen.nightly.record.evidence import InputShift
from reportgen.nightly.run import Run
from reportgen.tallies.rows import Categories
from tests.simulations.nightly import SALES, SMALL, START, USUAL, judged, pool

POOL = 120


def release_verdicts(old, new, nights, count):
    """After a week of the old model, and without the help of `degraded`."""
    random, verdicts = np.random.default_rng(nights), Counter()
    runs = {setting: [Run.of(result) for result in pool(setting, POOL)] for setting in (old, new)}
    for _ in range(count):
        drawn = random.choice(POOL, 7 + nights, replace=False)
        own = [
            runs[old if n < 7 else new][at].model_copy(update={"date": START + datetime.timedelta(n)})
            for n, at in enumerate(drawn)
        ]
        sides = [(run, run.models[0]) for run in own]
        verdicts[outcome_of(sides[:7], sides[7:]).verdict] += 1 / count
    return verdicts


def releases(count=500):
    """A release after a week of the old model, judged after 1 and after 7 nights, over 500 histories."""
    rough = replace(USUAL, spread=0.01)
    cases = {
        "As good, AUC 0.92": (USUAL, USUAL),
        "As good, true AUC varying by 0.01": (rough, rough),
        "As good, true RMSE of 10 varying by 0.5": (replace(SALES, spread=0.5),) * 2,
        "As good, 30 positives a night": (SMALL, SMALL),
        "As good, truth and errors 30% larger": (SALES, replace(SALES, level=1.3)),
        "AUC 0.92 to 0.94": (USUAL, replace(USUAL, quality=0.94)),
        "AUC 0.92 to 0.90": (USUAL, replace(USUAL, quality=0.90)),
        "RMSE 10 to 9": (SALES, replace(SALES, quality=9)),
    }
    for title, (old, new) in cases.items():
        after = {nights: release_verdicts(old, new, nights, count) for nights in (1, 7)}
        yield {"The release": title} | {
            f"{verdict.capitalize()}, after {nights}": after[nights][verdict]
            for verdict in ("better", "worse")
            for nights in after
        }


def growth_told(level, worse, count):
    usual = replace(SALES, rows=5000)
    busy = replace(usual, level=level, quality=usual.quality * worse)
    random, told = np.random.default_rng(0), []
    for _ in range(count):
        *earlier, last = random.choice(size := 8 + count, 8, replace=False)
        *_, night = judged([*(pool(usual, size)[at] for at in earlier), pool(busy, size)[last]])
        told.append(any(finding.evidence.get("growth") for finding in night.findings))
    return float(np.mean(told))


def growths(count=100):
    """Errors that grew with the values, on a night of 5,000 rows after a usual week, over 100 histories."""
    cases = {
        "Nothing changes": (1, 1),
        "Truth and errors both 30% larger": (1.3, 1),
        "Truth and errors both 15% larger": (1.15, 1),
        "Truth 30% larger, errors 50%": (1.3, 1.15),
        "Errors 30% larger": (1, 1.3),
    }
    for title, (level, worse) in cases.items():
        yield {"The night": title, "Put down to the values": growth_told(level, worse, count)}


def group_told(broken, size, apart, count, rows=20_000):
    """Three columns of 4, 4 and 10 groups. Those of the first always differ, with a deviation of `apart`."""
    random, told = np.random.default_rng(0), Counter()
    for _ in range(count):
        groups = {f"c{at}": random.integers(0, n, rows) for at, n in enumerate((4, 4, 10))}
        levels = apart * random.normal(size=4)
        usual, values = (random.normal(size=rows) + levels[groups["c0"]] for _ in range(2))
        values += size * (groups["c0"] == 0 if broken == "one" else 1)
        cuts = np.quantile(usual, [0.25, 0.5, 0.75, 0.9, 0.95, 0.99])
        shares = [(cut, np.mean(values > cut), np.mean(usual > cut)) for cut in cuts]
        cut, value, before = max(shares, key=lambda s: np.arcsin(s[1] ** 0.5) - np.arcsin(s[2] ** 0.5))
        shift = InputShift(column="x", move="above", cut=cut, value=value, usual=before, runs=7, date=START)
        columns = {name: Categories(codes, tuple("0123456789")) for name, codes in groups.items()}
        found = moved_group(shift, tally_groups(shift, columns | {"x": values}, None))
        right = found and broken == "one" and (found.column, found.slice) == ("c0", "0")
        told["rightly" if right else "wrongly" if found else "not"] += 1
    return {key: told[key] / count for key in ("rightly", "wrongly", "not")}


def groups(count=200):
    """The group in which an input moved, among 18 groups in three columns, over 200 nights."""
    cases = {
        "One group, by 5 deviations": ("one", 5, 0),
        "One group, by 1": ("one", 1, 0),
        "One group, by 5; groups always differ by 0.5": ("one", 5, 0.5),
        "One group, by 1; groups always differ by 0.5": ("one", 1, 0.5),
        "Every group, by 0.5": ("all", 0.5, 0),
        "Every group, by 0.5; groups always differ by 0.5": ("all", 0.5, 0.5),
    }
    for title, case in cases.items():
        told = group_told(*case, count)
        yield {
            "The input moves in": title,
            "Named rightly": told["rightly"],
            "Named wrongly": told["wrongly"],
        }


def main():
    for table in (releases, growths, groups):
        for index, row in enumerate(table()):
            if index == 0:
                print(f"\n{table.__doc__}")
                print("\n| " + " | ".join(row) + " |\n|---|" + "---:|" * (len(row) - 1))
            print("| " + " | ".join(v if isinstance(v, str) else f"{v:.1%}" for v in row.values()) + " |")


if __name__ == "__main__":
    main()
