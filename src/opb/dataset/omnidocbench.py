"""OmniDocBench in its own layout: one JSON file with a record for each page, beside `images/`."""

import hashlib
import posixpath
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, NamedTuple

import msgspec

from opb.dataset.dataset import Dataset
from opb.dataset.files import Folder, read_text
from opb.dataset.manifest import MAX_ID_BYTES, Row, make_rows, name_key
from opb.errors import OpbError
from opb.util.hashing import digest

PUBLISHED = "OmniDocBench.json"
MAX_BYTES = 300_000_000
MAX_BLOCKS, MAX_CHARACTERS = 1_000, 200_000  # of one page
SLICE_NAMES = {"data_source": "source"}

# By category. Of the others, `abandon` and the masks hide what the gold does not transcribe.
LABELS = {
    "title": "heading",
    "equation_isolated": "equation",
    **dict.fromkeys(("text_block", "reference"), "text"),
    **dict.fromkeys(("code_txt", "code_algorithm"), "code"),
    **dict.fromkeys(("figure_caption", "table_caption", "code_txt_caption", "code_algorithm_caption"), "caption"),
    **dict.fromkeys(("page_footnote", "figure_footnote", "table_footnote"), "footnote"),
    **dict.fromkeys(("header", "footer", "page_number"), "page_furniture"),
    **{name: name for name in ("table", "figure")},
}

Id = int | str | None
Box = tuple[float, float, float, float]


class _Block(msgspec.Struct):
    category_type: str
    poly: Annotated[list[float], msgspec.Meta(min_length=8)] | None = None
    ignore: bool | None = False
    order: float | None = None
    anno_id: Id = None
    text: str | None = None
    latex: str | None = None
    html: str | None = None

    @property
    def content(self) -> str:
        return {"table": self.html, "equation_isolated": self.latex}.get(self.category_type, self.text) or ""


class _Relation(msgspec.Struct):
    source_anno_id: Id = None
    target_anno_id: Id = None
    relation_type: str | None = None


class _Extra(msgspec.Struct):
    relation: list[_Relation] = []


class _Info(msgspec.Struct):
    image_path: Annotated[str, msgspec.Meta(min_length=1)]
    width: float | None = None
    height: float | None = None
    page_attribute: dict[str, Any] = {}


class _Record(msgspec.Struct):
    page_info: _Info
    layout_dets: Annotated[list[_Block], msgspec.Meta(max_length=MAX_BLOCKS)]
    extra: _Extra | None = None

    @property
    def image(self) -> str:
        return re.split(r"[/\\]", self.page_info.image_path)[-1]

    @property
    def ordered(self) -> list[_Block]:
        return sorted(self.layout_dets, key=lambda block: block.order or 0)

    @property
    def size(self) -> tuple[float, float] | None:
        """The width and height that hold the boxes. Many published records have the two swapped."""
        width, height = self.page_info.width or 0, self.page_info.height or 0
        polygons = [block.poly for block in self.layout_dets if block.poly]
        right, bottom = (max((max(poly[axis::2]) for poly in polygons), default=0) for axis in (0, 1))
        sizes = ((width, height), (height, width)) if width > 0 and height > 0 else ()
        return next((size for size in sizes if right <= 1.02 * size[0] and bottom <= 1.02 * size[1]), None)


class Block(NamedTuple):
    category: str
    content: str  # text, a formula's LaTeX or a table's HTML
    order: float
    box: Box | None = None  # in fractions of the page


class OmniDocBench(Dataset):
    def __init__(self, files: Folder, manifest: str | None, rows: list[Row], records: dict[str, _Record]) -> None:
        super().__init__(files, manifest, rows)
        self._records = records
        if unknown := [row.page_id for row in rows if row.page_id not in records]:
            raise OpbError(f"{files.path(rows[0].gt_path)}: has no record for the page {unknown[0]}")

    def blocks(self, row: Row) -> list[Block]:
        """The page's blocks in reading order, with the parts of a truncated paragraph as one."""
        record = self._records[row.page_id]
        ordered, size = record.ordered, record.size
        numbers = {block.anno_id: number for number, block in enumerate(ordered)}
        groups = [{number} for number in range(len(ordered))]
        for link in record.extra.relation if record.extra else ():
            ends = (link.source_anno_id, link.target_anno_id)
            if link.relation_type == "truncated" and all(end in numbers for end in ends):
                joined = groups[numbers[ends[0]]] | groups[numbers[ends[1]]]
                for number in joined:
                    groups[number] = joined
        wholes = ([ordered[n] for n in sorted(group)] for number, group in enumerate(groups) if number == min(group))
        return [
            Block(
                parts[0].category_type,
                "".join(part.content for part in parts),
                parts[0].order or 0,
                _box(parts[0], size),
            )
            for parts in wholes
            if not any(part.ignore for part in parts)
        ]

    def slices(self, row: Row) -> list[str]:
        """The page's attributes as tags, such as `language:english`. As on its leaderboard, none about tables."""
        tags = []
        for key, value in self._records[row.page_id].page_info.page_attribute.items():
            values = [one for one in value if "table" not in str(one)] if isinstance(value, list) else [value]
            tags += [f"{SLICE_NAMES.get(key, key)}:{one}" for one in values]
        return tags

    def gold(self, row: Row) -> dict[str, Any]:
        from opb.dataset.regions import Region, from_regions

        record = self._records[row.page_id]
        size = record.size
        regions = [
            Region(
                None if block.ignore else LABELS.get(block.category_type),
                # The gold writes a tab or a line break in a text as `\t` or `\n` at times.
                re.sub(r"(?<!\\)\\[tn](?![A-Za-z])", " ", block.content),
                _box(block, size),
            )
            for block in record.ordered
        ]
        return {"tests": from_regions(row.page_id, regions, "omnidocbench", self.slices(row))}

    def gold_hashes(self, rows: Sequence[Row]) -> dict[str, str]:
        records = ((row.page_id, (self._records[row.page_id], LABELS)) for row in rows)
        return {page_id: hashlib.sha256(msgspec.msgpack.encode(record)).hexdigest() for page_id, record in records}

    def version_hashes(self, rows: Sequence[Row]) -> dict[str, str]:
        """A page goes by its name, so that outputs get the same benchmark version with the images and without."""
        return {row.page_id: row.page_id for row in rows}

    def output_names(self, row: Row) -> list[str]:
        """Those that the official scorer looks for."""
        image = self._records[row.page_id].image
        others = (image[:-4], image[:-4].replace(".pdf", ""), image)
        return [row.page_id, *(name for name in others if name_key(name) not in self._ids)]

    @cached_property
    def _ids(self) -> set[str]:
        return set(map(name_key, self._records))


def is_gold(files: Folder, name: str) -> bool:
    """Whether this file holds its records, where one of opb's own would hold tests."""
    if name == PUBLISHED or files.revision or not name.lower().endswith(".json") or not files.path(name).is_file():
        return name == PUBLISHED
    with files.path(name).open("rb") as file:
        return b'"layout_dets"' in file.read(100_000)


def read_records(files: Folder, name: str) -> tuple[dict[str, _Record], list[Row], list[str]]:
    """The sound records by page id, a row for each, and a line for each of the others."""
    path = files.fetch(name)
    content = read_text(path, MAX_BYTES).encode()
    try:
        written = msgspec.json.decode(content, type=list[msgspec.Raw])
    except (msgspec.DecodeError, RecursionError) as error:
        byte = re.search(r"byte (\d+)", str(error))
        begun = content.count(b'"layout_dets"', 0, int(byte[1]) if byte else None)
        place = f", near record {begun}" if begun and not isinstance(error, msgspec.ValidationError) else ""
        raise OpbError(f"{path}{place}: not OmniDocBench's gold, which is a JSON list of pages: {error}") from error
    decoder = msgspec.json.Decoder(_Record, strict=False)
    records: dict[str, _Record] = {}
    columns, problems = [], []
    for number, raw in enumerate(written, 1):
        try:
            record = decoder.decode(raw)
            if sum(len(block.content) for block in record.layout_dets) > MAX_CHARACTERS:
                raise ValueError(f"more than the limit of {MAX_CHARACTERS:,} characters")
        except ValueError as error:
            image = re.search(r'"image_path"\s*:\s*"([^"]{1,200})"', bytes(raw).decode())
            problems.append(f"{path}, record {number}{f' ({image[1]})' if image else ''}: {error}")
            continue
        page_id = _page_id(record.image)
        records.setdefault(page_id, record)
        columns.append((f"record {number}", _columns(page_id, record, name)))
    rows, faults = make_rows(columns, path) if columns or not problems else ([], [])
    return records, rows, problems + faults


def _page_id(image: str) -> str:
    stem = posixpath.splitext(image)[0]
    safe = re.sub(r'[\x00-\x1f\x7f:*?"<>|]|^\.', "_", stem).strip()
    if len(safe.encode()) > MAX_ID_BYTES:
        return f"{safe.encode()[: MAX_ID_BYTES - 11].decode(errors='ignore')}-{digest(stem)[:10]}"
    return safe


def _columns(page_id: str, record: _Record, gold_name: str) -> dict[str, Any]:
    return {
        "page_id": page_id,
        "document": re.sub(r"(?<=.)(?:\.pdf|_page)_\d+$", "", page_id),
        "suite": str(record.page_info.page_attribute.get("data_source") or ""),
        "doc_path": posixpath.join(posixpath.dirname(gold_name), "images", record.image),
        "gt_path": gold_name,
        "outputs": "html blocks",
    }


def _box(block: _Block, size: tuple[float, float] | None) -> Box | None:
    if not block.poly or not size:
        return None
    xs = [min(max(round(x / size[0], 4), 0), 1) for x in block.poly[::2]]
    ys = [min(max(round(y / size[1], 4), 0), 1) for y in block.poly[1::2]]
    return min(xs), min(ys), max(xs), max(ys)
