"""Versions are computed, never typed: from the pages, the tests and the source of the scorer."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from opb.util.hashing import digest

if TYPE_CHECKING:
    from opb.dataset.dataset import Dataset
    from opb.dataset.manifest import Row
    from opb.unit_tests.gold import Test

PACKAGE = Path(__file__).parents[1]
LENGTH = 10


def source_digest(sources: Iterable[Path]) -> str:
    """The hash of source files and folders, the same wherever they lie and however their lines end."""
    files = [file for path in sources for file in ([path] if path.is_file() else _sources_in(path))]
    return digest(*(file.read_bytes().replace(b"\r\n", b"\n") for file in files))


def _sources_in(folder: Path) -> list[Path]:
    files = (file for file in folder.rglob("*") if file.is_file() and file.suffix not in (".pyc", ".swp"))
    return sorted((file for file in files if not file.name.startswith(".")), key=Path.as_posix)


@cache
def scorer_version() -> str:
    """Of all that stands between a prediction file and a score, KaTeX included."""
    return source_digest(
        PACKAGE / name for name in ("unit_tests", "document", "runs/predictions.py", "dataset/olmocr.py")
    )[:LENGTH]


def tests_digest(tests: "Sequence[Test]") -> str:
    from opb.unit_tests.gold import canonical

    return digest(canonical(tests))


def version_of(rows: "Sequence[Row]", pages: Mapping[str, str], tests: Mapping[str, str]) -> str:
    """`pages` and `tests` hold each page id's hashes."""
    parts = sorted((row.page_id, pages[row.page_id], tests[row.page_id], row.group or "") for row in rows)
    return digest(scorer_version(), parts)[:LENGTH]


def benchmark_version(dataset: "Dataset", rows: "Sequence[Row]") -> str:
    dataset.download(rows, pages=False)
    return version_of(rows, dataset.page_hashes(rows), {row.page_id: tests_digest(dataset.tests(row)) for row in rows})
