"""Everything that can be wrong with a dataset's files, found before any parser is called."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import Any

import msgspec

from opb.dataset.dataset import Dataset
from opb.dataset.manifest import Row
from opb.errors import OpbError
from opb.unit_tests.gold import MAX_TESTS, Test, check_tests
from opb.util.parallel import map_chunks

PAGES_AT_ONCE = 100  # enough to pay for a call to KaTeX
WORTH_SHARING = 100  # as in grading, whose workers start sooner if KaTeX has never run in this process


class _Found(msgspec.Struct):
    """In some rows."""

    gold: list[str] = []
    transcripts: list[str] = []
    pages: list[str] = []
    test_ids: dict[str, list[str]] = {}  # by page
    left_out: set[str] = set()


def problems(dataset: Dataset, rows: Sequence[Row], pages: Collection[str] | None = None) -> list[str]:
    """One line for each problem. Given `pages`, only the page files of those ids are opened."""
    to_open = set({row.doc_path: row.page_id for row in rows if pages is None or row.page_id in pages}.values())
    work, total, page_of_test = partial(_check, dataset, to_open), _Found(), dict[str, str]()
    gold_of = {row.page_id: row.gt_path for row in rows}
    for found in map_chunks(work, rows, size=PAGES_AT_ONCE, worth_sharing=WORTH_SHARING, doing="checking"):
        total.gold += found.gold
        total.transcripts += found.transcripts
        total.pages += found.pages
        dataset.left_out |= found.left_out
        for page_id, test_ids in found.test_ids.items():
            for test_id in test_ids:
                if (other := page_of_test.setdefault(test_id, page_id)) != page_id:
                    file = dataset.files.path(gold_of[page_id])
                    total.gold.append(f"{file}: duplicate test id {test_id!r}: page {other} has it too")
    return list(dict.fromkeys(total.gold + total.transcripts + total.pages))


def _check(dataset: Dataset, to_open: Collection[str], rows: Sequence[Row]) -> _Found:
    found, tests_of = _Found(left_out=dataset.left_out), dict[Row, list[Test]]()
    for row in rows:
        with _noted(found.gold):
            tests_of[row] = _sound_tests(dataset, row, found.gold)
        with _noted(found.transcripts):
            dataset.transcript(row)
        with _noted(found.transcripts):
            dataset.expected_lines(row)
        if row.page_id in to_open:
            from opb.pages import check_page  # loads pdfium and Pillow, which gold alone does not need

            with _noted(found.pages):
                check_page(dataset.page_file(row))
    bad_latex = check_tests(chain(*tests_of.values()))
    for row, tests in tests_of.items():
        unlisted = sorted({test.output_type for test in tests} - set(row.outputs))
        faults = [
            f"has tests on {each}, but the manifest's outputs for page {row.page_id} leave it out" for each in unlisted
        ]
        faults += check_tests(tests) if bad_latex else []
        found.gold += [f"{dataset.files.path(row.gt_path)}: {fault}" for fault in faults]
        found.test_ids[row.page_id] = [test.id for test in tests]
    return found


def _sound_tests(dataset: Dataset, row: Row, found: list[str]) -> list[Test]:
    """Parsing stops at a file's first fault. Its tests are then parsed one by one, to name the others too."""
    gold: Any = dataset.gold(row)
    with _noted(found):
        return dataset.parse(row, gold)
    tests: list[Test] = []
    written = gold.get("tests") if isinstance(gold, dict) else None
    for test in written if isinstance(written, list) and len(written) <= MAX_TESTS else []:
        if isinstance(test, dict) and "id" in test:
            with _noted(found):
                tests += dataset.parse(row, gold | {"tests": [test]})
    return tests


@contextmanager
def _noted(found: list[str]) -> Iterator[None]:
    try:
        yield
    except OpbError as error:
        found.append(" ".join(str(error).splitlines()))
