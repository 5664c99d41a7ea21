"""Build or rebuild a dataset, a few pages at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from opb import pages
from opb.builder import answer_file, documents, edits, ink, margins, ocr_agreement, text_layer, twins
from opb.builder.documents import Document
from opb.builder.source import Source, SourcePage
from opb.dataset import makers
from opb.dataset.manifest import Row, write_manifest
from opb.errors import FileError, OpbError
from opb.unit_tests.derive.evidence import Evidence, Json
from opb.unit_tests.derive.questions import derive
from opb.unit_tests.gold import parse_tests
from opb.util.files import write_atomic
from opb.util.hashing import digest
from opb.util.parallel import map_chunks
from opb.util.progress import progress

PART = 25  # pages. pdfium keeps all that it has read of an open document, so a long one is opened again for each part.
WANT_TEXT = ("present", "table_cell", "page_has_text")  # the derived tests that an empty output is sure to fail
TWIN = "scanned_twin"  # the tag of a twin's tests
# What a page's tests rest on, by the kind of their derivation, the firmest first.
BASES = {
    "authored": "an answer file or your own tests",
    "text_layer": "the PDF's text layer",
    TWIN: "a scanned twin's digital original",
    makers.TEACHER: "the teacher's confirmed output",
    makers.OCR: "what two OCR engines agree on",
    ink.DERIVATION: "the amount of ink alone",
}


@dataclass
class Built:
    rows: list[Row] = field(default_factory=list)
    found: int = 0  # pages in the folder, of which `rows` may be a sample
    documents: int = 0  # in the folder
    counts: Counter[str] = field(default_factory=Counter)  # `untested` pages, `edited` tests, `unreadable` files
    tests: Counter[str] = field(default_factory=Counter)  # by derivation
    bases: dict[str, str] = field(default_factory=dict)  # for each page with tests, what most of them rest on
    scans: set[str] = field(default_factory=set)  # the pages whose writing is in no sound text layer, twins included
    notes: list[str] = field(default_factory=list)  # what was skipped, and why

    def evidence(self) -> list[tuple[int, str]]:
        """How many pages rest on what."""
        counts = Counter(self.bases.values())
        return [(counts[basis], words) for basis, words in BASES.items() if counts[basis]]


class Part(NamedTuple):
    document: Document  # whose answers are all by page number
    numbers: Sequence[int]


class _Plan(NamedTuple):
    out: Path
    sources: Sequence[Source]
    scans: bool  # whether each digital page gets a scanned twin
    outputs: tuple[str, ...]  # that parsers are asked for


def usual_sources(languages: str | None = "eng", teacher: Source | None = None) -> list[Source]:
    """Each is shown what those before it found, and outranks them. `languages` are Tesseract's; None turns OCR off."""
    ocr = partial(ocr_agreement.read, languages=languages) if languages and not ocr_agreement.missing() else None
    return [source for source in (text_layer.read, ocr, teacher, answer_file.read, ink.read) if source]


def build(
    source: Path,
    out: Path,
    sources: Sequence[Source] | None = None,
    *,
    sample: int | None = None,
    scans: bool = False,
    layout: bool = True,
) -> Built:
    """Take all pages, or a `sample` of so many."""
    if not source.is_dir():
        raise OpbError(f"{source}: not a folder")
    if out.exists() and not (out / edits.RECORDS).is_dir() and any(not p.name.startswith(".") for p in out.iterdir()):
        raise OpbError(f"{out}: holds files that no build wrote; choose a new or empty folder")
    if source.resolve().is_relative_to(out.resolve()):
        raise OpbError(f"{out}: holds the documents; choose another folder for the dataset")
    built = Built()
    found = documents.find(source, built.notes)
    wholes = [whole for document in found if (whole := _whole(document, built.notes))]
    built.found, built.documents = sum(len(whole.numbers) for whole in wholes), len(wholes)
    built.counts["unreadable"] = len(found) - len(wholes)
    parts = [
        Part(document, numbers[start : start + PART])
        for document, numbers in (_sample(wholes, sample) if sample else wholes)
        for start in range(0, len(numbers), PART)
    ]
    total = sum(len(part.numbers) for part in parts)
    outputs = ("html", "blocks") if layout else ("html",)
    plan = _Plan(out, usual_sources() if sources is None else sources, scans, outputs)
    work = map_chunks(partial(_add_parts, plan), parts, size=1, worth_sharing=2 if total >= 20 else total + 1)
    with progress("deriving tests", total) as so_far:
        for part, added in zip(parts, work, strict=True):
            built.rows += added.rows
            built.counts += added.counts
            built.tests += added.tests
            built.bases |= added.bases
            built.scans |= added.scans
            built.notes += added.notes
            so_far.advance(len(part.numbers))
    built.notes = list(dict.fromkeys(built.notes))
    if not built.rows:
        raise OpbError("\n".join([*built.notes, f"{source}: holds no PDF or image that can be read"]))
    write_manifest(built.rows, out / "manifest.parquet")
    return built


def _whole(document: Document, notes: list[str]) -> Part | None:
    try:
        with documents.split(document.path) as opened:
            numbers = range(1, opened.length + 1)
    except OpbError as error:
        notes.append(f"{error}; skipped")
        return None
    except OSError as error:
        notes.append(f"{document.path}: {error.strerror}; skipped")
        return None
    answers = dict(document.answers)
    if len(numbers) == 1 and 0 in answers:
        answers.setdefault(1, answers.pop(0))
    for path in (path for number, path in answers.items() if number not in numbers):
        notes.append(f"{path}: fits no page of {document.path.name}; name it NAME.p2{path.suffix} for page 2")
    return Part(document._replace(answers=answers), numbers)


def _sample(wholes: Sequence[Part], count: int) -> list[Part]:
    """A page of each document in turn, those with an answer first. A larger sample holds every smaller one."""
    turns = []
    for index, (document, numbers) in enumerate(wholes):
        shuffled = sorted(numbers, key=lambda number: (number not in document.answers, digest(document.name, number)))
        for turn, number in enumerate(shuffled[:count]):
            turns.append((turn, number not in document.answers, digest(document.name), index, number))
    chosen = defaultdict(list)
    for *_, index, number in sorted(turns)[:count]:
        chosen[index].append(number)
    return [Part(wholes[index].document, sorted(chosen[index])) for index in sorted(chosen)]


def _add_parts(plan: _Plan, parts: Sequence[Part]) -> Built:
    built = Built()
    for part in parts:
        try:
            _add_part(plan, part, built)
        except OpbError as error:
            built.notes.append(f"{error}; skipped")
            built.counts["unreadable"] += 1
    return built


def _add_part(plan: _Plan, part: Part, built: Built) -> None:
    document, rows = part.document, {}
    with documents.split(document.path) as opened:
        for number in part.numbers:
            with _skipping(document, number, built):
                rows[number] = _write_page(plan.out, document, number, *opened.extract(number - 1))
        nearby = margins.nearby(opened.pdf, rows)  # last, since reading a page could change the bytes of its copy
    for number, row in rows.items():
        page = SourcePage(plan.out / row.doc_path, document.answers.get(number), nearby[number])
        with _skipping(document, number, built):
            _add_page(plan, row, page, built)


@contextmanager
def _skipping(document: Document, number: int, built: Built) -> Iterator[None]:
    """A page that cannot be used is named as the user knows it, not by its copy in the dataset."""
    try:
        yield
    except OpbError as error:
        cause = error.cause if isinstance(error, FileError) else error
        built.notes.append(f"{document.path}, page {number}: {cause}; skipped")
        built.counts["unreadable"] += 1


def _write_page(out: Path, document: Document, number: int, content: bytes, suffix: str) -> Row:
    page_id = document.page_id(number)
    suite = document.name.partition("/")[0] if "/" in document.name else "other"
    row = Row(page_id, document.name, suite, f"pages/{page_id}{suffix}", f"gold/{page_id}.json", ("html", "blocks"))
    (out / edits.RECORDS).mkdir(parents=True, exist_ok=True)
    path = out / row.doc_path
    if not path.exists() or path.read_bytes() != content:
        write_atomic(path, content)
    pages.check_size(path)
    return row


def _evidence(page: SourcePage, sources: Sequence[Source], notes: list[str]) -> list[Evidence]:
    """What each source knows of the page, the most trusted first."""
    known: list[Evidence] = []
    for source in sources:
        try:
            if evidence := source(page, known):
                known.insert(0, evidence)
        except OpbError as error:
            if isinstance(error, FileError) and error.path == page.path:
                raise
            notes.append(f"{error}; not used")
    return known


def _add_page(plan: _Plan, row: Row, page: SourcePage, built: Built) -> None:
    known = _evidence(page, plan.sources, built.notes)
    transcript = next((evidence.text + "\n" for evidence in known if evidence.whole), None)
    derived = [test for test in derive(row.page_id, known) if test["output_type"] in plan.outputs]
    if not any(test["test_type"] in WANT_TEXT for test in derived):
        derived += derive(row.page_id, ink.any_text(known))
    tests = _write_tests(plan, row, derived, transcript, built)
    if ink.unread(page, known):
        built.scans.add(row.page_id)
    elif plan.scans and tests and any(evidence.derivation == "text_layer" for evidence in known):
        twin, copies = twins.make(plan.out, row, tests, (TWIN, "degraded"))
        _write_tests(plan, twin, copies, transcript, built)
        built.scans.add(twin.page_id)


def _write_tests(plan: _Plan, row: Row, derived: list[Json], transcript: str | None, built: Built) -> list[Json]:
    """Returns the page's tests, with the user's edits."""
    try:
        tests, edited = edits.update(plan.out, row.page_id, derived, transcript)
    except OpbError as error:
        built.notes.append(f"{error}; left as it is")
        built.rows.append(row)
        return []
    theirs = parse_tests(row.page_id, {"tests": tests}) if edited else []  # the user's tests may read other outputs
    outputs = [*plan.outputs, *(test.output_type for test in theirs)]
    built.rows.append(msgspec.structs.replace(row, outputs=tuple(dict.fromkeys(outputs))))
    built.tests.update(test.get("derivation") or "authored" for test in tests)
    built.counts.update(untested=int(not tests), edited=edited)
    if tests:
        kinds = Counter(map(_basis, tests))
        if kinds.total() - kinds[ink.DERIVATION] >= 3:  # then ink only fills up
            del kinds[ink.DERIVATION]
        built.bases[row.page_id] = kinds.most_common(1)[0][0]
    return tests


def _basis(test: Json) -> str:
    kind = TWIN if TWIN in (test.get("tags") or ()) else (test.get("derivation") or "").partition(":")[0]
    return kind if kind in BASES else "authored"
