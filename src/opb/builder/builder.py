"""Build or rebuild a dataset, a few pages at a time."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from opb import pages
from opb.builder import answer_file, documents, edits, margins, text_layer
from opb.builder.documents import Document
from opb.builder.source import Source, SourcePage
from opb.dataset.manifest import Row, write_manifest
from opb.errors import OpbError
from opb.unit_tests.derive.evidence import Evidence
from opb.unit_tests.derive.questions import derive
from opb.util.files import write_atomic
from opb.util.parallel import map_chunks

# Each is shown what those before it found, and outranks them.
SOURCES: tuple[Source, ...] = (text_layer.read, answer_file.read)
PART = 25  # pages. pdfium keeps all that it has read of an open document, so a long one is opened again for each part.


@dataclass
class Built:
    rows: list[Row] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)  # of `untested` pages, of `edited` tests
    tests: Counter[str] = field(default_factory=Counter)  # by derivation
    notes: list[str] = field(default_factory=list)  # what was skipped, and why


class Part(NamedTuple):
    document: Document  # whose answers are all by page number
    numbers: Sequence[int]


def build(
    source: Path,
    out: Path,
    progress: Callable[[int, int], None] = lambda done, total: None,
    sources: Sequence[Source] = SOURCES,
) -> Built:
    """`progress` is told how many pages are done, and of how many."""
    if not source.is_dir():
        raise OpbError(f"{source}: not a folder")
    if out.exists() and not (out / edits.RECORDS).is_dir() and any(not p.name.startswith(".") for p in out.iterdir()):
        raise OpbError(f"{out}: holds files that no build wrote; choose a new or empty folder")
    if source.resolve().is_relative_to(out.resolve()):
        raise OpbError(f"{out}: holds the documents; choose another folder for the dataset")
    built = Built()
    parts = [part for document in documents.find(source, built.notes) for part in _parts(document, built.notes)]
    done, total = 0, sum(len(part.numbers) for part in parts)
    work = map_chunks(partial(_add_parts, out, sources), parts, size=1, worth_sharing=2 if total >= 20 else total + 1)
    for part, added in zip(parts, work, strict=True):
        built.rows += added.rows
        built.counts += added.counts
        built.tests += added.tests
        built.notes += added.notes
        done += len(part.numbers)
        progress(done, total)
    if not built.rows:
        raise OpbError("\n".join([*built.notes, f"{source}: holds no PDF or image that can be read"]))
    write_manifest(built.rows, out / "manifest.parquet")
    return built


def _parts(document: Document, notes: list[str]) -> list[Part]:
    try:
        numbers = range(1, documents.count_pages(document.path) + 1)
    except OpbError as error:
        notes.append(f"{error}; skipped")
        return []
    except OSError as error:
        notes.append(f"{document.path}: {error.strerror}; skipped")
        return []
    answers = dict(document.answers)
    if len(numbers) == 1 and 0 in answers:
        answers.setdefault(1, answers.pop(0))
    for path in (path for number, path in answers.items() if number not in numbers):
        notes.append(f"{path}: fits no page of {document.path.name}; name it NAME.p2{path.suffix} for page 2")
    document = document._replace(answers=answers)
    return [Part(document, numbers[start : start + PART]) for start in range(0, len(numbers), PART)]


def _add_parts(out: Path, sources: Sequence[Source], parts: Sequence[Part]) -> Built:
    built = Built()
    for part in parts:
        try:
            _add_part(out, sources, part, built)
        except OpbError as error:
            built.notes.append(f"{error}; skipped")
    return built


def _add_part(out: Path, sources: Sequence[Source], part: Part, built: Built) -> None:
    document = part.document
    nearby = margins.nearby(document.path, part.numbers)
    with documents.split(document.path) as extractors:
        for number in part.numbers:
            try:
                row = _write_page(out, document, number, *extractors[number - 1]())
                page = SourcePage(out / row.doc_path, document.answers.get(number), nearby[number])
                if len(extractors) > 1:  # a document of one page was checked before it was copied
                    pages.check_page(page.path)
            except OpbError as error:
                cause = str(error).partition(f"{document.page_id(number)}.pdf: ")[2] or str(error)
                built.notes.append(
                    f"{document.path}, page {number}: {cause.removeprefix(f'{document.path}: ')}; skipped"
                )
            else:
                _add_page(out, row, _evidence(page, sources, built.notes), built)


def _write_page(out: Path, document: Document, number: int, content: bytes, suffix: str) -> Row:
    page_id = document.page_id(number)
    suite = document.name.partition("/")[0] if "/" in document.name else "other"
    row = Row(page_id, document.name, suite, f"pages/{page_id}{suffix}", f"gold/{page_id}.json", ("html", "blocks"))
    (out / edits.RECORDS).mkdir(parents=True, exist_ok=True)
    path = out / row.doc_path
    if not path.exists() or path.read_bytes() != content:
        write_atomic(path, content)
    return row


def _evidence(page: SourcePage, sources: Sequence[Source], notes: list[str]) -> list[Evidence]:
    """What each source knows of the page, the most trusted first."""
    known: list[Evidence] = []
    for source in sources:
        try:
            if evidence := source(page, known):
                known.insert(0, evidence)
        except OpbError as error:
            notes.append(f"{error}; not used")
    return known


def _add_page(out: Path, row: Row, known: Sequence[Evidence], built: Built) -> None:
    transcript = next((evidence.text + "\n" for evidence in known if evidence.whole), None)
    built.rows.append(row)
    try:
        tests, edited = edits.update(out, row.page_id, derive(row.page_id, known), transcript)
    except OpbError as error:
        built.notes.append(f"{error}; left as it is")
        return
    built.tests.update(test.get("derivation") or "authored" for test in tests)
    built.counts.update(untested=int(not tests), edited=edited)
