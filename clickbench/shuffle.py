"""Copies a Parquet file with its rows in random order, holding about one row group in memory."""

import argparse
import contextlib
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq


def deal(source: pq.ParquetFile, piles: list[Path], rng: np.random.Generator) -> None:
    """Gives each pile an equal, random share of every row group."""
    options = pa.ipc.IpcWriteOptions(compression="lz4")
    with contextlib.ExitStack() as files:
        writers = [
            files.enter_context(pa.ipc.new_stream(str(pile), source.schema_arrow, options=options)) for pile in piles
        ]
        for index in range(source.num_row_groups):
            group = source.read_row_group(index).combine_chunks()
            for writer, rows in zip(writers, np.array_split(rng.permutation(len(group)), len(piles)), strict=True):
                writer.write_table(group.take(rows))


def write_shuffled(path: Path, out: Path, seed: int) -> None:
    rng = np.random.default_rng(seed)
    source = pq.ParquetFile(path)
    with tempfile.TemporaryDirectory(dir=out.parent) as folder:
        piles = [Path(folder, str(number)) for number in range(source.num_row_groups)]
        deal(source, piles, rng)
        with pq.ParquetWriter(out, source.schema_arrow, compression="snappy", store_schema=False) as writer:
            for pile in piles:
                with pa.ipc.open_stream(str(pile)) as reader:
                    rows = reader.read_all()
                writer.write_table(rows.take(rng.permutation(len(rows))))
                pile.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m clickbench.shuffle", description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    write_shuffled(args.source, args.out, args.seed)


if __name__ == "__main__":
    main()
