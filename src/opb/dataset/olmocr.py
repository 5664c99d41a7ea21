"""olmOCR-bench in its own layout: `<group>.jsonl` files of tests beside `pdfs/`."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import msgspec

from opb.dataset.dataset import Dataset
from opb.dataset.files import Folder
from opb.dataset.manifest import Row, json_lines, make_rows
from opb.errors import OpbError

RELATIONS = ("up", "down", "left", "right", "top_heading", "left_heading")
TAGS = {
    "arxiv_math": ["math"],
    "headers_footers": ["header_footer"],
    "long_tiny_text": ["tiny"],
    "multi_column": ["multi_column"],
    "old_scans": ["degraded"],
    "old_scans_math": ["degraded", "math"],
    "table_tests": ["table"],
}


class Line(msgspec.Struct):
    """What is read of one of its tests."""

    pdf: str
    id: str
    type: Literal["present", "absent", "order", "math", "table"]
    page: int = 1
    max_diffs: int = 0
    checked: str | None = None
    case_sensitive: bool = True
    first_n: int | None = None
    last_n: int | None = None
    text: str = ""
    before: str = ""
    after: str = ""
    math: str = ""
    cell: str = ""
    up: str | None = None
    down: str | None = None
    left: str | None = None
    right: str | None = None
    top_heading: str | None = None
    left_heading: str | None = None


class OlmocrBench(Dataset):
    def gold(self, row: Row) -> dict[str, Any]:
        if row.gt_path not in self._lines:
            self._lines[row.gt_path] = _read_lines(self.files, row.gt_path)
        tags = TAGS.get(Path(row.gt_path).stem, [])
        tests = [_convert(line, tags) for line in self._lines[row.gt_path].get(row.doc_path, [])]
        return {"tests": [test for test in tests if self._is_fair(row, test)]}

    def _is_fair(self, row: Row, test: dict[str, Any]) -> bool:
        """Users cannot mend a published benchmark, so a test that opb would refuse is left out and stops no run."""
        from opb.unit_tests.gold import check_tests

        try:
            faults = check_tests(self.parse(row, {"tests": [test]}))
        except OpbError as error:
            faults = [str(error)]
        self.left_out.update(faults)
        return not faults

    @cached_property
    def _lines(self) -> dict[str, dict[str, list[Line]]]:
        return {}


def test_files(files: Folder) -> list[str]:
    """The files of tests, if this is olmOCR-bench: at the top, or in `bench_data/` as on the hub."""
    for folder in ("", "bench_data"):
        names = [name for name in files.names_in(folder) if name.lower().endswith(".jsonl")]
        if names and files.has_folder(posixpath.join(folder, "pdfs")):
            return names
    return []


def read_rows(files: Folder, names: Sequence[str]) -> tuple[list[Row], list[str]]:
    """One row for each PDF that has a test, in the group of the file that holds its tests."""
    files.download(names)
    records = []
    for name in names:
        for doc_path, lines in _read_lines(files, name).items():
            page_id = posixpath.splitext(lines[0].pdf)[0].replace("/", "-")
            group = Path(name).stem
            record = {"page_id": page_id, "document": page_id, "suite": group, "headline_group": group}
            record |= {"doc_path": doc_path, "gt_path": name, "outputs": "html"}
            records.append((f"{name}, test {lines[0].id}", record))
    return make_rows(records, files.root)


def _convert(line: Line, tags: list[str]) -> dict[str, Any]:
    """The test as a gold file would write it."""

    def text(written: str, exact_case: bool = True) -> dict[str, Any]:
        # A test has one budget for all its texts, however short. Its own scorer holds a cell to half its length too.
        return {"text": written, "max_diffs": min(line.max_diffs, len(written) // 2), "exact_case": exact_case}

    test_type: str
    settings = {}
    if line.type in ("present", "absent"):
        test_type, args = line.type, {"content": text(line.text, line.case_sensitive)}
        settings = {name: count for name, count in (("first_n", line.first_n), ("last_n", line.last_n)) if count}
    elif line.type == "order":
        test_type, args = "order", {"before": text(line.before), "after": text(line.after)}
    elif line.type == "math":
        test_type, args = "present", {"content": {"latex": line.math}}
    else:
        related = {name: text(getattr(line, name)) for name in RELATIONS if getattr(line, name)}
        test_type, args = "table_cell", {"cell": text(line.cell), **related}
    common = {"id": line.id, "output_type": "html", "derivation": "olmocr_bench", "tags": tags}
    return common | {"test_type": test_type, "args": args, "settings": settings}


def _read_lines(files: Folder, name: str) -> dict[str, list[Line]]:
    """The tests that count, by page file. A baseline check passes for any text, so it earns nothing."""
    path = files.fetch(name)
    by_page = defaultdict(list)
    for place, record in json_lines(path):
        if record.get("checked") == "rejected" or record.get("type") == "baseline":
            continue
        try:
            line = msgspec.convert(record, Line)
        except msgspec.ValidationError as error:
            raise OpbError(f"{path}, {place}: not a test of olmOCR-bench: {error}") from error
        if line.page != 1:
            raise OpbError(f"{path}, {place}: asks about page {line.page}, but each PDF must be one page")
        by_page[posixpath.normpath(posixpath.join(posixpath.dirname(name), "pdfs", line.pdf))].append(line)
    return dict(by_page)
