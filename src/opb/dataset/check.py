"""Everything that can be wrong with a dataset's files, found before any parser is called."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

from opb.dataset.dataset import Dataset
from opb.dataset.manifest import Row
from opb.errors import OpbError
from opb.unit_tests.gold import MAX_TESTS, Test, check_tests

PAGES_AT_ONCE = 1_000  # enough to pay for a call to KaTeX, few enough to keep memory flat


def problems(dataset: Dataset, rows: Sequence[Row], pages: Collection[str] | None = None) -> list[str]:
    """One line for each problem. Given `pages`, only the page files of those ids are opened."""
    found = _gold_problems(dataset, rows)
    for row in rows:
        with _noted(found):
            dataset.transcript(row)
        with _noted(found):
            dataset.expected_lines(row)
    chosen = None if pages is None else set(pages)
    found += _page_problems(dataset, [row for row in rows if chosen is None or row.page_id in chosen])
    return list(dict.fromkeys(found))


def _gold_problems(dataset: Dataset, rows: Sequence[Row]) -> list[str]:
    found: list[str] = []
    page_of_test: dict[str, str] = {}
    for start in range(0, len(rows), PAGES_AT_ONCE):
        batch: dict[Row, list[Test]] = {}
        for row in rows[start : start + PAGES_AT_ONCE]:
            with _noted(found):
                batch[row] = _sound_tests(dataset, row, found)
        bad_latex = check_tests(chain(*batch.values()))
        for row, tests in batch.items():
            faults = [*_misfits(row, tests, page_of_test), *(check_tests(tests) if bad_latex else [])]
            found += [f"{dataset.files.path(row.gt_path)}: {fault}" for fault in faults]
    return found


def _misfits(row: Row, tests: list[Test], page_of_test: dict[str, str]) -> Iterator[str]:
    """What is wrong with tests that are sound in themselves."""
    for output in sorted({test.output_type for test in tests} - set(row.outputs)):
        yield f"has tests on {output}, but the manifest's outputs for page {row.page_id} leave it out"
    for test in tests:
        if page_of_test.setdefault(test.id, row.page_id) != row.page_id:
            yield f"duplicate test id {test.id!r}: page {page_of_test[test.id]} has it too"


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


def _page_problems(dataset: Dataset, rows: Sequence[Row]) -> list[str]:
    found: list[str] = []
    for row in {row.doc_path: row for row in rows}.values():
        from opb.pages import check_page  # loads pdfium and Pillow, which gold alone does not need

        with _noted(found):
            check_page(dataset.page_file(row))
    return found


@contextmanager
def _noted(found: list[str]) -> Iterator[None]:
    try:
        yield
    except OpbError as error:
        found.append(" ".join(str(error).splitlines()))
