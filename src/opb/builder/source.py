"""What a source of evidence is: a function from a page, and what is known of it so far, to more evidence."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from opb.unit_tests.derive.evidence import Evidence


class SourcePage(NamedTuple):
    path: Path  # the page's own file, in the dataset
    answer: Path | None = None  # the answer file kept beside its document
    nearby: frozenset[str] = frozenset()  # what stands in the margins of the pages around it


# A source that raises OpbError is named in the build's notes, and the page keeps its other evidence. But a FileError
# about the page's own file, as when it cannot be drawn, has the page skipped.
Source = Callable[[SourcePage, Sequence[Evidence]], Evidence | None]
