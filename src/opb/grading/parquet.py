"""`verdicts.parquet`: every line of a run in one file, for slicing."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from opb.scorers.lines import Line

TEXT_COLUMNS = (
    *("page_id", "suite", "document", "group"),
    *("test_id", "test_type", "family", "output_type", "derivation", "result", "why"),
)
BYTES_A_GROUP = 10_000_000


def write_verdicts(path: Path, pages: Iterable[bytes]) -> Iterator[Line]:
    """Write pages' JSON lines to the file, and pass them on. Memory does not grow with their number."""
    import pyarrow as pa
    import pyarrow.json
    import pyarrow.parquet

    columns = [*((name, pa.string()) for name in TEXT_COLUMNS), ("tags", pa.list_(pa.string()))]
    schema = pa.schema([*columns, ("credit", pa.float64())])
    parsing = pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        for group in _grouped(pages):
            reading = pyarrow.json.ReadOptions(use_threads=False, block_size=len(group))
            writer.write_table(pyarrow.json.read_json(io.BytesIO(group), reading, parsing))
            yield from msgspec.json.Decoder().decode_lines(group)


def _grouped(pages: Iterable[bytes]) -> Iterator[bytes]:
    group = bytearray()
    for page in pages:
        group += page
        if len(group) >= BYTES_A_GROUP:
            yield bytes(group)
            group.clear()
    if group:
        yield bytes(group)
