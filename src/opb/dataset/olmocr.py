"""olmOCR-bench in its own layout: `<group>.jsonl` files of tests beside `pdfs/`."""

import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from opb.dataset.dataset import Dataset
from opb.dataset.files import Folder
from opb.dataset.manifest import Row, json_lines, make_rows
from opb.errors import OpbError
from opb.util.cached import cached
from opb.util.files import write_atomic
from opb.util.hashing import digest
from opb.util.paths import cache_dir

BASELINE = "baseline"  # the group of the baseline tests that the official scorer adds
RELATIONS = ("up", "down", "left", "right", "top_heading", "left_heading")
NEEDED = {
    "present": ["text"],
    "absent": ["text"],
    "order": ["before", "after"],
    "math": ["math"],
    "table": ["cell"],
    "baseline": [],
}
TAGS = {
    "arxiv_math": ["math"],
    "headers_footers": ["header_footer"],
    "long_tiny_text": ["tiny"],
    "multi_column": ["multi_column"],
    "old_scans": ["degraded"],
    "old_scans_math": ["degraded", "math"],
    "table_tests": ["table"],
}

Count = Annotated[int, msgspec.Meta(ge=0)]


class OfficialTest(msgspec.Struct):
    """A line of a file of tests. Each type reads its own fields."""

    pdf: str
    id: str
    type: Literal["present", "absent", "order", "math", "table", "baseline"]
    page: Annotated[int, msgspec.Meta(ge=1)] = 1
    group: str = ""  # its file's name, less the suffix
    checked: str | None = None
    max_diffs: Count = 0

    text: str = ""
    case_sensitive: bool = True
    first_n: Count | None = None
    last_n: Count | None = None

    before: str = ""
    after: str = ""

    math: str = ""
    ignore_dollar_delimited: bool = False

    cell: str = ""
    up: str | None = None
    down: str | None = None
    left: str | None = None
    right: str | None = None
    top_heading: str | None = None
    left_heading: str | None = None
    ignore_markdown_tables: bool = False

    max_length: Count | None = None
    max_length_skips_image_alt_tags: bool = False
    max_repeats: Count = 30
    check_disallowed_characters: bool = True


class _Page(msgspec.Struct):
    pdf: str  # its name under `pdfs/`
    number: int
    file: str  # the first that has a test of it
    tests: list[OfficialTest] = []


class OlmocrBench(Dataset):
    def official_tests(self, row: Row) -> list[OfficialTest]:
        """All that the official scorer runs on the page: rejected tests too, and the baseline test that it adds."""
        return self._page(row).tests

    def gold(self, row: Row) -> dict[str, Any]:
        """As unit tests. A baseline test passes for almost any text, so it earns nothing."""
        counted = (test for test in self.official_tests(row) if test.type != "baseline" and test.checked != "rejected")
        tests = [_convert(test, TAGS.get(test.group, [])) for test in counted]
        if self._faults(row, tests):
            # Users cannot mend a published benchmark, so a test that opb would refuse is left out and stops no run.
            faults = [self._faults(row, [test]) for test in tests]
            self.left_out.update(*faults)
            tests = [test for test, found in zip(tests, faults, strict=True) if not found]
        return {"tests": tests}

    def gold_hashes(self, rows: Sequence[Row]) -> dict[str, str]:
        return {row.page_id: digest(self.official_tests(row)) for row in rows}

    def output_names(self, row: Row) -> list[str]:
        page = self._page(row)
        return [row.page_id, f"{posixpath.splitext(page.pdf)[0]}_pg{page.number}"]

    def version_hashes(self, rows: Sequence[Row]) -> dict[str, str]:
        """A page goes by its name, so that outputs get the same benchmark version with the PDFs and without."""
        return {row.page_id: digest(self._page(row).pdf, self._page(row).number) for row in rows}

    def page_hashes(self, rows: Sequence[Row]) -> dict[str, str]:
        hashes = super().page_hashes(rows)
        later = {row.page_id: number for row in rows if (number := self._page(row).number) > 1}
        return hashes | {page_id: digest(hashes[page_id], number) for page_id, number in later.items()}

    def page_file(self, row: Row) -> Path:
        """The PDF itself if it has one page, or else that page cut out into the cache."""
        from opb import pages  # loads pdfium and Pillow, which grading does not need

        path, number = super().page_file(row), self._page(row).number
        if not path.is_file() or (number == 1 and not pages.is_pdf(path)):
            return path
        with pages.open_pdf(path) as pdf:
            if number > len(pdf):
                raise OpbError(f"{path}: test {self.official_tests(row)[0].id} asks about page {number} of {len(pdf)}")
            if len(pdf) == 1:
                return path
            single = cache_dir() / "pages" / f"{self.page_hashes([row])[row.page_id]}.pdf"
            if not single.is_file():
                pdf.init_forms()
                write_atomic(single, pages.pdf_page(pdf, number - 1))
        return single

    def _faults(self, row: Row, tests: list[dict[str, Any]]) -> list[str]:
        from opb.unit_tests.gold import check_tests

        try:
            return check_tests(self.parse(row, {"tests": tests}))
        except OpbError as error:
            return [str(error)]

    def _page(self, row: Row) -> _Page:
        if row.page_id not in self._pages:
            raise OpbError(f"{self.source}: the manifest has a page {row.page_id}, which no test asks about")
        return self._pages[row.page_id]

    @cached
    def _pages(self) -> dict[str, _Page]:
        return {_page_id(page): page for page in _read_pages(self.files, test_files(self.files))}


def test_files(files: Folder) -> list[str]:
    """The files of tests, if this is olmOCR-bench: at the top, or in `bench_data/` as on the hub."""
    for folder in ("", "bench_data"):
        names = files.names_in(folder)
        has_pdfs = files.has_folder(posixpath.join(folder, "pdfs"))
        if has_pdfs or not any(name.lower().startswith("manifest.") for name in names):
            names = [name for name in names if name.lower().endswith(".jsonl")]
            files.download(names)
            if names := [name for name in names if _holds_tests(files.path(name), has_pdfs)]:
                return names
    return []


def _holds_tests(path: Path, beside_pdfs: bool) -> bool:
    """Beside `pdfs/`, any file but a manifest does, so that a damaged one is refused and not passed over."""
    with path.open("rb") as file:
        start = file.read(10_000)
    return b'"doc_path"' not in start and (beside_pdfs or b'"pdf"' in start)


def read_rows(files: Folder, names: Sequence[str]) -> tuple[list[Row], list[str]]:
    """One row for each page that has a test, in the group of its first test."""
    records = []
    for page in _read_pages(files, names):
        first, doc_path = page.tests[0], posixpath.join(posixpath.dirname(page.file), "pdfs", page.pdf)
        record = {"page_id": _page_id(page), "document": _document(page.pdf), "doc_path": doc_path}
        record |= {"suite": first.group, "headline_group": first.group, "gt_path": page.file, "outputs": "html"}
        records.append((f"{page.file}, test {first.id}", record))
    return make_rows(records, files.root)


def _document(pdf: str) -> str:
    return posixpath.splitext(pdf)[0].replace("/", "-")


def _page_id(page: _Page) -> str:
    return _document(page.pdf) + (f".p{page.number}" if page.number > 1 else "")


def _read_pages(files: Folder, names: Sequence[str]) -> list[_Page]:
    pages: dict[tuple[str, int], _Page] = {}

    def add(test: OfficialTest, file: str) -> None:
        page = pages.setdefault((test.pdf, test.page), _Page(test.pdf, test.page, file))
        if any(other.id == test.id for other in page.tests):
            raise OpbError(f"{files.path(file)}: the id {test.id!r} is also that of a test in {page.file}")
        page.tests.append(test)

    for name in names:
        for test in _read_tests(files.fetch(name)):
            add(test, name)
    folder = posixpath.join(posixpath.dirname(names[0]), "pdfs")
    pdfs = [name.removeprefix(f"{folder}/") for name in files.names_under(folder) if _is_listed_pdf(name)]
    with_baseline = {page.pdf for page in pages.values() if any(test.type == "baseline" for test in page.tests)}
    for pdf in dict.fromkeys([*(page.pdf for page in pages.values()), *pdfs]):
        if pdf not in with_baseline:
            add(OfficialTest(pdf, f"{pdf}_baseline", "baseline", group=BASELINE), names[0])
    return list(pages.values())


def _is_listed_pdf(name: str) -> bool:
    """The official scorer passes over hidden files, such as the `._a.pdf` that macOS leaves."""
    return name.endswith(".pdf") and "/." not in name


def _read_tests(path: Path) -> Iterator[OfficialTest]:
    seen: dict[str, str] = {}
    for place, record in json_lines(path):
        given = {name: value for name, value in record.items() if value is not None}
        try:
            test = msgspec.convert(given | {"group": path.stem}, OfficialTest, strict=False)
        except msgspec.ValidationError as error:
            raise OpbError(f"{path}, {place}: not a test of olmOCR-bench: {error}") from error
        for name in NEEDED[test.type]:
            if name not in given or (name != "cell" and not given[name].strip()):  # a cell may be empty
                raise OpbError(f"{path}, {place}: the {test.type} test {test.id!r} has no `{name}`")
        if seen.setdefault(test.id, place) != place:
            raise OpbError(f"{path}, {place}: the id {test.id!r} is also on {seen[test.id]}")
        yield test


def _convert(line: OfficialTest, tags: list[str]) -> dict[str, Any]:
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
