"""`verdicts.parquet`: every line of a run in one file, for slicing."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec

from opb.unit_tests.summary import Line

TEXT_COLUMNS = (
    *("page_id", "suite", "document", "group"),
    *("test_id", "test_type", "family", "output_type", "derivation", "result", "why"),
)
LINES_A_GROUP = 50_000


@contextmanager
def verdicts_file(path: Path) -> Iterator[Callable[[Sequence[Line]], None]]:
    """Yields a function that adds lines."""
    import pyarrow as pa
    import pyarrow.json
    import pyarrow.parquet

    schema = pa.schema([*((name, pa.string()) for name in TEXT_COLUMNS), ("tags", pa.list_(pa.string()))])
    waiting: list[Line] = []

    def flush() -> None:
        # By way of JSON, since building from Python objects imports pandas where that is installed.
        encoded = msgspec.json.Encoder().encode_lines(waiting)
        reading = pyarrow.json.ReadOptions(use_threads=False, block_size=len(encoded))
        parsing = pyarrow.json.ParseOptions(explicit_schema=schema)
        writer.write_table(pyarrow.json.read_json(io.BytesIO(encoded), reading, parsing))
        waiting.clear()

    def add(lines: Sequence[Line]) -> None:
        waiting.extend(lines)
        if len(waiting) >= LINES_A_GROUP:
            flush()

    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        yield add
        if waiting:
            flush()
