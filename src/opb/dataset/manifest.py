"""The manifest: one row for each page, as Parquet, CSV or JSON Lines."""

import csv
import importlib
import io
import posixpath
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from opb.dataset.files import read_bytes, read_text
from opb.errors import OpbError
from opb.util.hashing import digest, file_hashes, file_status, save_to_cache
from opb.util.paths import cache_dir

MAX_BYTES = 100_000_000
CACHED_FROM_BYTES = 50_000  # checking thousands of rows takes longer than starting opb, and each stage would do it
MAX_ROWS = 500_000
MAX_ID_BYTES = 200  # leaves room for a suffix in a file name of 255
SUFFIXES = (".parquet", ".csv", ".tsv", ".jsonl")
OUTPUTS = ("html", "blocks", "markdown")
REQUIRED = ("page_id", "document", "doc_path", "gt_path", "outputs")
COLUMNS = ("page_id", "document", "suite", "doc_path", "gt_path", "outputs", "headline_group")

_UNSAFE_ID = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]|^\.|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)
_PLAIN_PATH = re.compile(r"(?:\w[\w.-]*+/)*+\w[\w.-]*+")
_OUTSIDE = re.compile(r"/|[A-Za-z]:|\.\.(/|$)")

Records = Iterator[tuple[str, dict[str, Any]]]  # where in the file, and the values by column


class Row(msgspec.Struct, frozen=True):
    page_id: str
    document: str
    suite: str
    doc_path: str
    gt_path: str
    outputs: tuple[str, ...]
    group: str | None = None  # when rows have one, the headline is the mean over groups


def read_manifest(path: Path) -> tuple[list[Row], list[str]]:
    """The sound rows, and one line for each of the others."""
    reader = {".parquet": _parquet_records, ".jsonl": _json_records}.get(_suffix(path), _csv_records)
    if file_status(path, MAX_BYTES).st_size < CACHED_FROM_BYTES:
        return make_rows(reader(path), path)
    read_from = file_hashes([path, Path(__file__)])
    cached = cache_dir() / "manifests" / digest(read_from, _suffix(path))
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.msgpack.decode(cached.read_bytes(), type=list[Row]), []
    rows, problems = make_rows(reader(path), path)
    if not problems and read_from == file_hashes([path, Path(__file__)]):
        save_to_cache(cached, msgspec.msgpack.encode(rows))
    return rows, problems


def make_rows(records: Iterable[tuple[str, dict[str, Any]]], path: Path) -> tuple[list[Row], list[str]]:
    rows, problems = [], []
    first_seen: dict[str, str] = {}
    for count, (place, record) in enumerate(records, 1):
        _check_size(count, path)
        try:
            row = _row(record)
            earlier = first_seen.setdefault(name_key(row.page_id), place)
            if earlier != place:
                raise ValueError(f"duplicate page_id {row.page_id!r}, letter case aside (see {earlier})")
            rows.append(row)
        except ValueError as error:
            problems.append(f"{path}, {place}: {error}")
    if not rows and not problems:
        problems.append(f"{path}: lists no page")
    ungrouped = [row.page_id for row in rows if row.group is None]
    if 0 < len(ungrouped) < len(rows):
        problems.append(f"{path}: some pages have a headline_group, but {ungrouped[0]!r} has none")
    return rows, problems


def write_manifest(rows: Sequence[Row], path: Path) -> None:
    """Write the format that the suffix names."""
    columns = COLUMNS if any(row.group for row in rows) else COLUMNS[:-1]
    records = [dict(zip(columns, msgspec.structs.astuple(row), strict=False)) for row in rows]
    suffix = _suffix(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if suffix == ".parquet":
        import pyarrow.parquet

        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), path)
    elif suffix == ".jsonl":
        path.write_bytes(msgspec.json.Encoder().encode_lines(records))
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, columns, delimiter="\t" if suffix == ".tsv" else ",")
            writer.writeheader()
            writer.writerows(record | {"outputs": " ".join(record["outputs"])} for record in records)


def name_key(name: str) -> str:
    """Equal for two names that some disk takes for the same file."""
    return unicodedata.normalize("NFC", name).casefold()


def inner_path(written: str) -> str:
    """A path as a name inside the dataset, whichever way its slashes lean."""
    if _PLAIN_PATH.fullmatch(written):
        return written
    name = posixpath.normpath(written.replace("\\", "/"))
    if _OUTSIDE.match(name) or "\0" in name:
        raise ValueError(f"the path {written!r} leaves the dataset; paths are relative to its folder and stay inside")
    return name


def _suffix(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES:
        raise OpbError(f"{path}: a manifest's name must end in one of {', '.join(SUFFIXES)}")
    return path.suffix.lower()


def _row(record: dict[str, Any]) -> Row:
    page_id = _text(record, "page_id")
    if _UNSAFE_ID.search(page_id) or len(page_id.encode()) > MAX_ID_BYTES:
        raise ValueError(
            f"page_id {page_id[:80]!r} cannot be a file name: "
            f'use at most {MAX_ID_BYTES} bytes, no leading dot, no device name and none of / \\ : * ? " < > |'
        )
    return Row(
        page_id=page_id,
        document=_text(record, "document"),
        suite=_text(record, "suite") or "other",
        doc_path=inner_path(_text(record, "doc_path")),
        gt_path=inner_path(_text(record, "gt_path")),
        outputs=_outputs(str(record.get("outputs") or "")),
        group=_text(record, "headline_group") or None,
    )


def _text(record: dict[str, Any], column: str) -> str:
    value = record.get(column)
    if type(value) is str and (stripped := value.strip()):
        return stripped
    if value is not None and type(value) not in (str, int):
        raise ValueError(f"{column} must be text, not {value!r:.80}")
    text = "" if value is None else str(value).strip()
    if not text and column in REQUIRED:
        raise ValueError(f"no {column}")
    return text


@lru_cache(64)
def _outputs(value: str) -> tuple[str, ...]:
    """A list, or any way of typing one into a cell: `html blocks`, `html, blocks`, `['html', 'blocks']`."""
    names = tuple(dict.fromkeys(re.findall(r"\w+", value.lower())))
    if not names or not set(names) <= set(OUTPUTS):
        raise ValueError(f"outputs must list some of {', '.join(OUTPUTS)}, not {value!r:.80}")
    return names


@lru_cache(256)
def _column(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


def _columns(headings: Sequence[str], path: Path) -> list[str]:
    columns = [_column(heading) for heading in headings]
    if missing := [column for column in REQUIRED if column not in columns]:
        raise OpbError(f"{path}: no column {', '.join(missing)}; its columns are {list(headings)!r:.300}")
    if doubled := [column for column in COLUMNS if columns.count(column) > 1]:
        raise OpbError(f"{path}: has the column {doubled[0]} twice")
    return columns


def _check_size(rows: int, path: Path) -> None:
    if rows > MAX_ROWS:
        raise OpbError(f"{path}: more than the limit of {MAX_ROWS:,} rows")


def import_pyarrow_alone() -> None:
    """Import pyarrow without numpy, its optional dependency and two thirds of its start-up time.

    Only for a command that will hand no arrays between the two, as pandas does.
    """
    if "numpy" not in sys.modules:
        sys.modules["numpy"] = None  # type: ignore[assignment]
        try:
            importlib.import_module("pyarrow")
        finally:
            del sys.modules["numpy"]


def _parquet_records(path: Path) -> Records:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(read_bytes(path, MAX_BYTES)))
        _check_size(file.metadata.num_rows, path)
        headings = file.schema_arrow.names
        _columns(headings, path)
        table = file.read([heading for heading in headings if _column(heading) in COLUMNS], use_threads=False)
        records = table.rename_columns([_column(name) for name in table.column_names]).to_pylist()
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise OpbError(f"{path}: not a Parquet file: {' '.join(str(error).split())}") from error
    return ((f"row {number}", record) for number, record in enumerate(records, 1))


def _csv_records(path: Path) -> Records:
    lines = read_text(path, MAX_BYTES).split("\n")
    # The header is the first line that names an id and a path: a title or Excel's `sep=;` may stand above it.
    start = next((i for i, line in enumerate(lines) if re.search(r"(?i)(doc|gt)[ _-]path", line)), 0)
    delimiter = max(",;\t|", key=lines[start].count)
    reader = csv.reader(io.StringIO("\n".join(lines[start:])), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        columns = _columns(next(reader, []), path)
        for cells in reader:
            place = f"line {start + reader.line_num}"
            if any(cell.strip() for cell in cells[len(columns) :]):
                raise OpbError(f"{path}, {place}: more cells than columns; quote a value that holds {delimiter!r}")
            if any(cell.strip() for cell in cells):
                yield place, dict(zip(columns, cells, strict=False))
    except csv.Error as error:
        raise OpbError(f"{path}, line {start + reader.line_num}: not CSV: {error}") from error


def _json_records(path: Path) -> Records:
    for place, record in json_lines(path):
        yield place, {_column(key): value for key, value in record.items()}


def json_lines(path: Path) -> Records:
    decoder = msgspec.json.Decoder(dict[str, Any], float_hook=str)  # the id 2503.10 keeps its zero
    for number, line in enumerate(read_text(path, MAX_BYTES).split("\n"), 1):
        if line.strip():
            try:
                yield f"line {number}", decoder.decode(line)
            except (msgspec.DecodeError, RecursionError) as error:
                raise OpbError(f"{path}, line {number}: not one JSON object: {error}") from error
