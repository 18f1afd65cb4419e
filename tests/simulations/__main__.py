"""`make simulate` writes docs/rates.md. `python -m tests.simulations signs advice` redoes those sections."""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/rates.md"
OPENING = """\
# How often it is right

`make simulate` writes this page from seeded draws whose truth is known. A range should hold 95% of the time,
and a rule should fire in at most 5% of reports with nothing to find. Near 5%, 200 draws leave an error of 1.5
points.
"""


@dataclass(frozen=True)
class Section:
    title: str
    draws: int | None
    method: str


SECTIONS = {
    "tables": Section(
        "Ranges",
        1000,
        "24 populations of every task, with and without weights: the lowest and highest share of ranges "
        "that held. False alarms are the mean over the populations, and the highest, in 200 draws.",
    ),
    "decisions": Section(
        "Decisions", 200, "Verdicts of better or worse, by criterion. The rules have a fifth of the draws."
    ),
    "advice": Section("Advice", 200, "It is followed on fresh rows of random worlds."),
    "challenges": Section("Challenges", 100, ""),
    "signs": Section("Signs in the rows", 100, ""),
    "gathering": Section(
        "Clusters and splits",
        200,
        "Ranges that held, for 30 clusters of 20 rows or 150 of 8. Needless width is what clustering adds "
        "where the rows are independent.",
    ),
    "groups": Section("Groups", 100, "A fault has a quarter of the draws."),
    "segments": Section("Segments", 40, "Ten features and, unless a line says otherwise, 20,000 rows."),
    "validation": Section(
        "Protected groups and appendices",
        200,
        "The groups hold 50, 25, 15, 8 and 2% of the rows. The fault lowers the third's scores by half a "
        "standard deviation.",
    ),
    "ordinal": Section("Ordered classes", 300, ""),
    "multilabel": Section("Several labels", 100, "The last three columns have fewer draws."),
    "declined": Section("Declined cases", 60, ""),
    "ranking": Section(
        "Rankings", 200, "On the top 5. Dense lists have 20 results; sparse ones have 100 and a weak model."
    ),
    "graded": Section(
        "Graded answers",
        200,
        "The gain is 0.3 standard deviations of the questions' difficulty. Settled are the undecided pairs "
        "that the further questions asked for did decide.",
    ),
    "forecasts": Section(
        "Forecasts", None, "Unless a line says otherwise, one daily series whose errors last a week."
    ),
    "seeds": Section(
        "Training seeds",
        400,
        "Small neural networks; the gain is that of twice the hidden units. Outer columns have 100 draws.",
    ),
    "nightly": Section(
        "Nights", None, "Unless a line says otherwise, a night has 20,000 rows and 3% positives."
    ),
    "stories": Section("What is told of a change", None, ""),
}


def measured(name):
    draws = SECTIONS[name].draws
    command = [sys.executable, "-m", f"tests.simulations.{name}", *([str(draws)] if draws else [])]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def opening(name):
    section = SECTIONS[name]
    draws = f"{section.draws:,} draws." if section.draws else ""
    return f"\n## {section.title}\n\n{f'{draws} {section.method}'.strip()}\n\n".replace("\n\n\n\n", "\n\n")


def figures(page):
    """By simulation, what stands under its section's opening."""
    parts = re.split(r"(?=\n## )", page)
    return {
        name: part.removeprefix(opening(name)) for name in SECTIONS for part in parts if opening(name) in part
    }


def tight(output):
    """These tables are wide, so their cells are not padded."""
    return re.sub(r"(?m)^\| ", "|", re.sub(r" +\|", "|", output.strip())) + "\n"


def page_of(found):
    return OPENING + "".join(opening(name) + tight(found[name]) for name in SECTIONS if name in found)


if __name__ == "__main__":
    for name in sys.argv[1:] or SECTIONS:
        output = measured(name)
        PAGE.write_text(page_of(figures(PAGE.read_text("utf-8")) | {name: output}), "utf-8")
