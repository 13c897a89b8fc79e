"""Compares Stoa's answers to random queries with ClickHouse's, and with its own when every shortcut is off."""

import argparse
import sys

from tests.differential.compare import differences

QUERIES_PER_SEED = 5000


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/test --differential", description=__doc__)
    parser.add_argument("--queries", type=int, default=100_000)
    parser.add_argument(
        "--seed", type=int, default=1, help=f"the first; each makes tables and {QUERIES_PER_SEED} queries"
    )
    args = parser.parse_args()
    seeds = range(args.seed, args.seed + max(1, args.queries // QUERIES_PER_SEED))
    each = min(args.queries, QUERIES_PER_SEED)
    count = 0
    for found in differences(seeds, each):
        print(found, flush=True)
        count += 1
    print(f"{count} of {len(seeds) * each} queries differ")
    sys.exit(count > 0)


if __name__ == "__main__":
    main()
