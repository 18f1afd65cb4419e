"""What Japanese text, and so a CJK font, adds to a report.

python -m tests.benchmarks.languages [REPEATS]
"""

import sys

from tests.benchmarks.measuring import data_file, evaluating, medians


def main(repeats=7):
    data = data_file("binary", 10_000, "csv")
    works = {
        "English": evaluating(data),
        "English, CJK labels": evaluating(data, "--class-names", "1=不正", "--class-names", "0=정상"),
        "Japanese": evaluating(data, "--language", "ja"),
    }
    costs = medians(works, int(repeats))
    print("| Report of 10,000 rows | Cost | Against English |\n|---|---:|---:|")
    for title, cost in costs.items():
        print(f"| {title} | {cost} | {cost.seconds / costs['English'].seconds:.2f} times |")


if __name__ == "__main__":
    main(*sys.argv[1:])
