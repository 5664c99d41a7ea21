"""Build or rebuild a dataset, one document at a time."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from opb import pages
from opb.builder import answer_file, documents, edits, text_layer
from opb.builder.derive import derive
from opb.builder.documents import Document
from opb.builder.evidence import Evidence, letters
from opb.dataset.manifest import Row, write_manifest
from opb.errors import OpbError
from opb.util.files import write_atomic
from opb.util.parallel import map_chunks


@dataclass
class Built:
    rows: list[Row] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)  # of `untested` pages, of `edited` tests
    tests: Counter[str] = field(default_factory=Counter)  # by derivation
    notes: list[str] = field(default_factory=list)  # what was skipped, and why


def build(source: Path, out: Path, progress: Callable[[int, int], None] = lambda done, total: None) -> Built:
    if not source.is_dir():
        raise OpbError(f"{source}: not a folder")
    if out.exists() and not (out / edits.RECORDS).is_dir() and any(not p.name.startswith(".") for p in out.iterdir()):
        raise OpbError(f"{out}: holds files that no build wrote; choose a new or empty folder")
    if source.resolve().is_relative_to(out.resolve()):
        raise OpbError(f"{out}: holds the documents; choose another folder for the dataset")
    built = Built()
    found = documents.find(source, built.notes)
    for done, part in enumerate(map_chunks(partial(_add_documents, out), found, size=1, worth_sharing=20), 1):
        built.rows += part.rows
        built.counts += part.counts
        built.tests += part.tests
        built.notes += part.notes
        progress(done, len(found))
    if not built.rows:
        raise OpbError("\n".join([*built.notes, f"{source}: holds no PDF or image that can be read"]))
    write_manifest(built.rows, out / "manifest.parquet")
    return built


def _add_documents(out: Path, some: Sequence[Document]) -> Built:
    built = Built()
    for document in some:
        try:
            _add_document(out, document, built)
        except OpbError as error:
            built.notes.append(f"{error}; skipped")
    return built


def _add_document(out: Path, document: Document, built: Built) -> None:
    with documents.split(document.path) as extractors:
        answers = dict(document.answers)
        if len(extractors) == 1 and 0 in answers:
            answers.setdefault(1, answers.pop(0))
        for number, extract in enumerate(extractors, 1):
            answer = _answer(answers.pop(number, None), built.notes)
            try:
                _add_page(out, _write_page(out, document, number, *extract()), answer, built)
            except OpbError as error:
                cause = str(error).removeprefix(f"{document.path}: ")
                built.notes.append(f"{document.path}, page {number}: {cause}; skipped")
    for path in answers.values():
        built.notes.append(f"{path}: fits no page of {document.path.name}; name it NAME.p2{path.suffix} for page 2")


def _write_page(out: Path, document: Document, number: int, content: bytes, suffix: str) -> Row:
    page_id = document.page_id(number)
    suite = document.name.partition("/")[0] if "/" in document.name else "other"
    row = Row(page_id, document.name, suite, f"pages/{page_id}{suffix}", f"gold/{page_id}.json", ("html", "blocks"))
    (out / edits.RECORDS).mkdir(parents=True, exist_ok=True)
    path = out / row.doc_path
    if not path.exists() or path.read_bytes() != content:
        write_atomic(path, content)
    return row


def _answer(path: Path | None, notes: list[str]) -> Evidence | None:
    try:
        return answer_file.read(path) if path else None
    except OpbError as error:
        notes.append(f"{error}; not used")
        return None


def _add_page(out: Path, row: Row, answer: Evidence | None, built: Built) -> None:
    path = out / row.doc_path
    pages.check_page(path)
    layer = text_layer.read(path) if pages.is_pdf(path) else None
    if answer and layer:
        answer.whole, answer.tags = letters(answer.text) >= 0.9 * letters(layer.text), layer.tags
    sources = [source for source in (answer, layer) if source]
    transcript = next((source.text + "\n" for source in sources if source.whole), None)
    built.rows.append(row)
    try:
        tests, edited = edits.update(out, row.page_id, derive(row.page_id, sources), transcript)
    except OpbError as error:
        built.notes.append(f"{error}; left as it is")
        return
    built.tests.update(test.get("derivation") or "authored" for test in tests)
    built.counts.update(untested=int(not tests), edited=edited)
