"""Verdicts for pages."""

from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Literal

import msgspec

from opb.document import latex
from opb.document.html import Unreadable
from opb.document.outputs import read_outputs
from opb.errors import OpbError
from opb.unit_tests.checks.text import Search
from opb.unit_tests.explain.equation import prepare
from opb.unit_tests.explain.place import Source, quoting_as_written
from opb.unit_tests.gold import Test, check_tests
from opb.unit_tests.page import Page
from opb.unit_tests.reason import Equations, Failure, Place, Reason, Spot

Outputs = Mapping[str, Any]


class Verdict(msgspec.Struct, frozen=True, omit_defaults=True):
    """A failure says `why`. Its `place` is what is wrong in the output, or nearest to what was wanted."""

    id: str
    result: Literal["pass", "fail", "unsupported"]
    why: str
    place: Place | None = None
    equations: Equations | None = None


def score(outputs: Outputs, tests: Sequence[Test], unsupported: Collection[str] = ()) -> list[Verdict]:
    """One verdict for each test of one page. `unsupported` names the outputs that the system cannot give."""
    return score_pages([(outputs, tests)], unsupported)[0]


def score_pages(
    pages: Sequence[tuple[Outputs, Sequence[Test]]], unsupported: Collection[str] = ()
) -> list[list[Verdict]]:
    """The verdicts of several pages. Their math is rendered together, which is quicker than a page at a time."""
    if problems := check_tests(test for _, tests in pages for test in tests):
        raise OpbError(problems[0])
    prepare(test.check.content.latex or "" for _, tests in pages for test in tests if isinstance(test.check, Search))
    taken = [(outputs, [test for test in tests if test.output_type not in unsupported]) for outputs, tests in pages]
    return [[page.verdict(test) for test in tests] for page, (_, tests) in zip(read_pages(taken), pages, strict=True)]


def read_pages(pages: Sequence[tuple[Outputs, Sequence[Test]]]) -> Iterator["ReadPage"]:
    """Each page, ready for its tests, which `check_tests` has found no fault in."""
    latex.forget()
    read = deque(ReadPage(outputs, tests) for outputs, tests in pages)
    latex.render_all(formula for page in read for formula in page.formulas)
    while read:
        yield read.popleft()  # a page's views are large, so let each go when it is done


class ReadPage:
    """Each output that some tests read, or why it cannot be read; and the LaTeX in them."""

    def __init__(self, outputs: Outputs, tests: Sequence[Test]) -> None:
        self.outputs = read_outputs(outputs)
        self.formulas: list[str] = []
        self._pages: dict[str, Page | Unreadable] = {}
        for output_type in {test.output_type for test in tests}:
            page = self._pages[output_type] = Page(self.outputs, tests[0].blank, output_type)
            try:
                self.formulas += [] if output_type == "blocks" else [formula.latex for formula in page.formulas]
            except Unreadable as error:
                self._pages[output_type] = error

    def text_page(self) -> Page:
        """The page that the tests of text read."""
        page = self._pages.get("html") or self._pages.get("markdown") or Page(self.outputs)
        if isinstance(page, Unreadable):
            raise page
        return page

    def failure(self, test: Test) -> Failure | None:
        page = self._pages[test.output_type]
        try:
            return Reason(str(page)) if isinstance(page, Unreadable) else test.check.failure(page)
        except Unreadable as error:
            return Reason(str(error))

    def verdict(self, test: Test) -> Verdict:
        if test.output_type not in self._pages:
            return Verdict(test.id, "unsupported", f"the system gives no {test.output_type}")
        failure = self.failure(test)
        if failure is None:
            return Verdict(test.id, "pass", "")
        why, at, equations = failure if isinstance(failure, Reason) else failure()
        if not isinstance(at, Spot):
            return Verdict(test.id, "fail", why, at, equations)
        output = "markdown" if test.output_type == "markdown" else self.outputs.written
        span = Source(self.outputs[output]).find(at)
        if span and not equations:
            why = quoting_as_written(why, at, self.outputs[output][slice(*span)])
        return Verdict(test.id, "fail", why, span and Place(output, *span), equations)
