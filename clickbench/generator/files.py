"""Writes generated rows as Parquet, TSV, CSV or JSON lines."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from clickbench.generator.columns import OFFICIAL_TYPES, REAL_TYPES, SPECS, schema, with_real_types
from clickbench.generator.rows import generate

FORMATS = ("parquet", "tsv", "csv", "jsonl")
SPELLED_ROWS = 32_768


def spell_rows(table: pa.Table, form: str) -> pa.Buffer:
    """Spell rows as ClickHouse's TSV, CSV or JSONEachRow (64-bit integers quoted) does."""
    controls = {"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r", "\f": "\\f"}
    escapes = {
        "tsv": controls | {"'": "\\'"},
        "csv": {'"': '""'},
        "jsonl": controls | {'"': '\\"', "/": "\\/", "\x1c": "\\u001C"},
    }[form]
    quoted = {"tsv": (), "csv": ("str", "time", "date"), "jsonl": ("str", "time", "date", "i64")}
    parts, lead = [], "{" if form == "jsonl" else ""
    for (name, kind, *_), column in zip(SPECS, with_real_types(table).columns, strict=True):
        text = column.cast(pa.string())
        for plain, escaped in escapes.items() if kind == "str" else ():
            text = pc.replace_substring(text, plain, escaped)
        mark = '"' if kind in quoted[form] else ""
        parts += [lead + (f'"{name}":' if form == "jsonl" else "") + mark, text]
        lead = mark + ("\t" if form == "tsv" else ",")
    end = lead[:-1] + ("}\n" if form == "jsonl" else "\n")
    lines = pc.binary_join_element_wise(*parts, end, "").combine_chunks()
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]


def write_parquet(path: Path, rows: int, seed: int, *, real_types: bool = False) -> None:
    types = schema(REAL_TYPES if real_types else OFFICIAL_TYPES)
    with pq.ParquetWriter(path, types, compression="snappy", store_schema=False) as writer:
        for group in generate(rows, seed):
            writer.write_table(with_real_types(group) if real_types else group)


def write_text(path: Path, rows: int, seed: int, form: str) -> None:
    with path.open("wb") as file:
        for group in generate(rows, seed):
            for start in range(0, len(group), SPELLED_ROWS):
                file.write(spell_rows(group.slice(start, SPELLED_ROWS), form))
