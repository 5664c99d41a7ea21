"""What a scorer is: what it reads, how it scores a page, how pages add up, its version, and whether it ranks.

Grading does the rest for every scorer: it finds the pages that have changed, shares them among processes, and writes
`<run>/<scorer>/`. A scorer that gives lines also gets intervals, paired comparisons and slices.
"""

import inspect
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar

import msgspec

from opb.dataset.dataset import Dataset
from opb.dataset.manifest import Row
from opb.runs.folder import OutputFolder
from opb.runs.outputs import PageOutput
from opb.runs.summary import Summary
from opb.scorers.lines import Line, summarize
from opb.util.code import code_digest, source_files
from opb.util.hashing import digest
from opb.util.terminal import percent

VERSION_LENGTH = 10
# What stands between any prediction file and any score.
SHARED_CODE = ("runs/outputs.py", "runs/prediction_files.py", "runs/predictions.py", "scorers/lines.py")


class Case(msgspec.Struct):
    """One page of one system's outputs."""

    run: OutputFolder
    dataset: Dataset
    row: Row
    page: PageOutput
    options: dict[str, Any] = {}  # from the config's `scorer_options`, or `opb grade --options`
    unsupported: frozenset[str] = frozenset()  # the outputs that the system cannot give at all

    @property
    def outputs(self) -> dict[str, Any]:
        """`html` (converted from Markdown if need be) and `blocks`; empty if the page failed."""
        return self.page.outputs


class PageScore(msgspec.Struct):
    fields: dict[str, Any]  # the page's line of `scores.jsonl`: its `score` from 0 to 1, and whatever else
    lines: list[Line] | None = None  # a verdict for each test
    asked: str | None = None  # the hash of the page's tests, for the benchmark version; by default, of `reads`


class Scorer:
    name: str  # of its folder in a run
    title: ClassVar[str] = ""  # how results name it, if not by `name`
    follows: ClassVar[str | None] = None  # the release of another program whose numbers it gives

    # The code that decides its scores, as paths in opb's package. Its own module or package counts without saying.
    code: ClassVar[tuple[str, ...]] = ()
    wording: ClassVar[tuple[str, ...]] = ()  # the part of that which only explains, and is left out of the version

    ranked_families: ClassVar[tuple[str, ...]] = ()  # those of its lines that make the headline, if it gives lines
    counts_passes: ClassVar[bool] = (
        False  # its totals are only `summarize` of lines without `credit`, so can be revised
    )
    reads_layout: ClassVar[bool] = False  # so that it must be told, in `case.unsupported`, of a system without boxes
    reads_as_written: ClassVar[bool] = False  # it takes `case.page.texts`, not `case.outputs`
    imports: ClassVar[tuple[str, ...]] = ()  # slow modules that `score_pages` needs: loaded once, before workers fork
    needs_page_files: ClassVar[bool] = False
    pages_at_once: ClassVar[int] = 25  # in one call of `score_pages`. Four such chunks are worth starting processes for

    def __init__(self, options: Mapping[str, Any] | None = None) -> None:
        self.options = dict(options or {})

    @property
    def target(self) -> str:
        """The name by which it is loaded again."""
        return self.name

    def ranks(self, dataset: Dataset) -> bool:
        """Whether this is the score to rank systems by on this dataset. Such a scorer runs without being asked."""
        return False

    def reads(self, run: OutputFolder, dataset: Dataset, rows: Sequence[Row]) -> Mapping[str, str]:
        """By page id, the hash of what it reads besides the output and the row. If that changes, it is scored anew."""
        return dataset.gold_hashes(rows)

    def score_pages(self, cases: Sequence[Case]) -> Sequence[PageScore | None]:
        """None for a page that it has nothing to say about. A page's score must not depend on the other cases."""
        raise NotImplementedError

    def add_up(self, pages: Sequence[Mapping[str, Any]], lines: Iterable[Line]) -> dict[str, Any]:
        """The summary's `score` and `parts`, and any keys of its own, from every page's fields and lines."""
        if self.ranked_families:
            return {"parts": {}, **summarize(lines, self.ranked_families)}
        numbers = defaultdict(list)
        for page in pages:
            for name, value in page.items():
                if isinstance(value, int | float):
                    numbers[name].append(value)
        means = {name: fmean(values) for name, values in numbers.items()}
        return {"score": means.pop("score", None), "parts": means}

    def describe(self, summary: Summary) -> list[tuple[str, str]]:
        """Its result for a terminal, as rows of a name and a text."""
        return [(self.name, f"{percent(summary['score']):>5}  {summary['pages']} pages, not ranked")]

    def code_files(self) -> list[Path]:
        own = Path(inspect.getfile(type(self)))
        return source_files([own.parent if own.name == "__init__.py" else own, *self.code, *SHARED_CODE])

    @cached_property
    def version(self) -> str:
        explaining = set(source_files(self.wording))
        return digest(code_digest(file for file in self.code_files() if file not in explaining))[:VERSION_LENGTH]
