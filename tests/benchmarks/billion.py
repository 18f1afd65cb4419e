"""A billion rows, once, as ten links to one file: python -m tests.benchmarks.billion"""

from tests.benchmarks.measuring import SCRATCH, data_file, evaluating, medians


def main():
    source = data_file("binary", 100_000_000, "parquet")
    for copy in range(10):
        link = SCRATCH / f"billion-{copy}.parquet"
        link.unlink(missing_ok=True)
        link.hardlink_to(source)
    (cost,) = medians({"billion": evaluating(SCRATCH / "billion-*.parquet")}, 1).values()
    print(f"1,000,000,000 rows: {cost}")


if __name__ == "__main__":
    main()
