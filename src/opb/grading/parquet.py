"""`verdicts.parquet`: every line of a run in one file, for slicing."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
import pyarrow
import pyarrow.json
import pyarrow.parquet

from opb.scorers.lines import Line

TEXT_COLUMNS = (
    *("page_id", "suite", "document", "group"),
    *("test_id", "test_type", "family", "output_type", "derivation", "result", "why"),
)
SCHEMA = pyarrow.schema(
    dict.fromkeys(TEXT_COLUMNS, pyarrow.string())
    | {"tags": pyarrow.list_(pyarrow.string()), "credit": pyarrow.float64()}
)
BYTES_AT_ONCE = 1_000_000
LINES_A_GROUP = 50_000


def write_verdicts(path: Path, pages: Iterable[bytes]) -> Iterator[Line]:
    """Write pages' JSON lines to the file, and pass them on. Memory does not grow with their number."""
    with Writer(path) as writer:
        for lines in _joined(pages):
            writer.add(as_table(lines))
            yield from msgspec.json.Decoder().decode_lines(lines)


def as_table(lines: bytes) -> pyarrow.Table:
    reading = pyarrow.json.ReadOptions(use_threads=False, block_size=len(lines))
    parsing = pyarrow.json.ParseOptions(explicit_schema=SCHEMA, unexpected_field_behavior="ignore")
    return pyarrow.json.read_json(io.BytesIO(lines), reading, parsing)


class Writer:
    """The file's bytes depend on its lines alone, and not on the pieces that they came in."""

    def __init__(self, path: Path) -> None:
        self._file = pyarrow.parquet.ParquetWriter(path, SCHEMA, write_statistics=False)
        self._waiting: list[pyarrow.Table] = []
        self._count = 0

    def __enter__(self) -> "Writer":
        return self

    def add(self, table: pyarrow.Table) -> None:
        self._waiting.append(table)
        self._count += len(table)
        while self._count >= LINES_A_GROUP:
            self._write_group()

    def __exit__(self, *_: object) -> None:
        if self._count:
            self._write_group()
        self._file.close()

    def _write_group(self) -> None:
        table = pyarrow.concat_tables(self._waiting)
        self._file.write_table(table[:LINES_A_GROUP].combine_chunks())
        self._waiting = [table[LINES_A_GROUP:]]
        self._count = len(self._waiting[0])


def _joined(pages: Iterable[bytes]) -> Iterator[bytes]:
    lines = bytearray()
    for page in pages:
        lines += page
        if len(lines) >= BYTES_AT_ONCE:
            yield bytes(lines)
            lines.clear()
    if lines:
        yield bytes(lines)
