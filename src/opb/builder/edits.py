"""Write a page's gold and transcript without undoing anything that the user did to them."""

from pathlib import Path
from typing import Any

import msgspec

from opb.dataset.dataset import MAX_TRANSCRIPT_BYTES
from opb.dataset.files import read_text
from opb.errors import OpbError
from opb.unit_tests.derive.evidence import Json
from opb.unit_tests.derive.questions import fingerprint
from opb.unit_tests.gold import read_tests
from opb.util.files import write_atomic, write_json
from opb.util.hashing import digest

GUARDS = ("no_excess_repeats", "no_invented_text")
ANSWERS = ("markdown", "html")  # the derivations of written tables
RECORDS = ".built"  # the folder in which a build notes what it wrote for each page


class Record(msgspec.Struct):
    tests: list[str] = []
    deleted: list[str] = []  # by the user, and so never written again
    transcript: str | None = None  # a digest
    written: dict[str, str] = {}  # each test's digest, which unlike its id shows an edit of its place
    subjects: dict[str, str] = {}  # what each is about, so that one which the user ruled on stays so when reworded


def update(out: Path, page_id: str, derived: list[Json], transcript: str | None) -> tuple[list[Json], int]:
    """Return the page's tests, and how many of them are the user's."""
    gold_file, record_file = out / "gold" / f"{page_id}.json", out / RECORDS / f"{page_id}.json"
    record = _read_record(record_file)
    gold: dict[str, Any] = {"tests": []}
    if gold_file.exists():
        read_tests(gold_file)  # a file that the user left broken is named, and stays as it is
        gold = msgspec.json.decode(gold_file.read_text(encoding="utf-8-sig"))
        deleted = {*record.deleted, *record.tests} - {test["id"] for test in gold["tests"]}
    else:
        deleted = set()

    derived = msgspec.json.decode(msgspec.json.encode(derived))  # as they will be read back
    theirs = {test["id"]: test for test in gold["tests"] if _is_edited(page_id, test, record)}
    subjects = {test["id"]: _subject(test) for test in [*theirs.values(), *derived]} | record.subjects
    ruled_on = {subjects.get(test_id) for test_id in deleted | (theirs.keys() & {*record.tests, *record.subjects})}
    new = [test for test in derived if test["id"] not in record.tests]
    deleted |= {test["id"] for test in new if subjects[test["id"]] in ruled_on}
    if not record.subjects and deleted - subjects.keys():
        deleted |= _perhaps_deleted(new, gold["tests"])
    tests = list(({test["id"]: test for test in derived if test["id"] not in deleted} | theirs).values())
    if not gold_file.exists() or sorted(map(digest, tests)) != sorted(map(digest, gold["tests"])):
        write_json(gold_file, gold | {"tests": tests})

    written = _update_transcript(out / "transcripts" / f"{page_id}.txt", transcript, record.transcript)
    digests = {test["id"]: digest(test)[:10] for test in derived}
    digests |= {test_id: record.written[test_id] for test_id in theirs if test_id in record.written}
    known = {*digests, *deleted, *(theirs.keys() & record.tests)}
    subjects = {test_id: subject for test_id, subject in subjects.items() if test_id in known}
    write_json(record_file, Record([test["id"] for test in derived], sorted(deleted), written, digests, subjects))
    return tests, len(theirs)


def _is_edited(page_id: str, test: Json, record: Record) -> bool:
    return test["id"] != fingerprint(page_id, test) or not digest(test).startswith(record.written.get(test["id"], ""))


def _subject(test: Json) -> str:
    """Its type, and the first thing that it looks for."""
    args = {} if test["test_type"] in GUARDS else test.get("args") or {}
    main = next((args[name] for name in ("cell", "content", "before", "headings", "min") if name in args), None)
    first = main[0] if isinstance(main, list) and main else main
    wanted = [first.get(kind) for kind in ("text", "number", "latex", "value")] if isinstance(first, dict) else first
    return digest(test["test_type"], wanted)[:10]


def _perhaps_deleted(new: list[Json], remaining: list[Json]) -> set[str]:
    """A record without subjects cannot say what a deleted test was about. It may be any that is now worded anew."""
    kept = set(map(_subject, remaining))
    return {
        test["id"]
        for test in new
        if test["test_type"] in GUARDS or (test["test_type"] == "table_cell" and test["derivation"] in ANSWERS)
        if _subject(test) not in kept
    }


def _read_record(path: Path) -> Record:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Record) if path.exists() else Record()
    except msgspec.DecodeError as error:
        raise OpbError(f"{path}: damaged; delete it") from error


def _update_transcript(path: Path, text: str | None, last_written: str | None) -> str | None:
    """Return the digest of the last transcript that a build wrote."""
    if path.exists() and read_text(path, MAX_TRANSCRIPT_BYTES) != text:
        if digest(read_text(path, MAX_TRANSCRIPT_BYTES)) != last_written:
            return last_written
        path.unlink()
    if text is None:
        return None
    if not path.exists():
        write_atomic(path, text.encode())
    return digest(text)
