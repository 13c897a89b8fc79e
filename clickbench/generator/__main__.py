"""Writes a file of synthetic `hits` rows."""

import argparse
from pathlib import Path

from clickbench.generator.files import FORMATS, write_parquet, write_text


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m clickbench.generator", description=__doc__)
    parser.add_argument("--rows", type=int, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--format", choices=FORMATS, help="default: the extension of --out")
    parser.add_argument("--real-types", action="store_true", help="Parquet DATE and TIMESTAMP instead of integers")
    args = parser.parse_args()
    form = args.format or {"json": "jsonl"}.get(args.out.suffix[1:], args.out.suffix[1:])
    if form not in FORMATS:
        parser.error(f"cannot tell the format of {args.out}; give --format")
    if args.rows < 1:
        parser.error("--rows must be at least 1")
    if form == "parquet":
        write_parquet(args.out, args.rows, args.seed, real_types=args.real_types)
    else:
        write_text(args.out, args.rows, args.seed, form)


if __name__ == "__main__":
    main()
