"""What differs between two gradings of the same answers."""

from collections.abc import Iterator
from pathlib import Path

from opb.grading import grades


def changed_tests(before: Path, after: Path) -> Iterator[tuple[str, str, str]]:
    """The page, the test and its change. Tests are not kept, so an edit that flips no verdict is known by its page."""
    old, new = _verdicts(before), _verdicts(after)
    named = set()
    for key in sorted(old.keys() | new.keys()):
        if old.get(key) != new.get(key):
            named.add(key[0])
            yield *key, _in_words(old.get(key), new.get(key))
    old_pages, new_pages = grades.read_inputs(before).pages, grades.read_inputs(after).pages
    for page_id in sorted((old_pages.keys() & new_pages.keys()) - named):
        if old_pages[page_id].question != new_pages[page_id].question:
            yield page_id, "", "its tests were edited; no verdict changed"


def _in_words(old: str | None, new: str | None) -> str:
    if old is None:
        return f"added: {new}"
    return f"removed; was {old}" if new is None else f"{old} -> {new}"


def _verdicts(folder: Path) -> dict[tuple[str, str], str]:
    import pyarrow.parquet

    if not (folder / grades.VERDICTS).exists():
        return {}
    table = pyarrow.parquet.ParquetFile(folder / grades.VERDICTS).read(["page_id", "test_id", "result"])
    return {(line["page_id"], line["test_id"]): line["result"] for line in table.to_pylist()}
