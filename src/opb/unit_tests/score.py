"""Verdicts for pages."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

import msgspec

from opb.document import latex
from opb.document.html import Unreadable
from opb.document.outputs import read_outputs
from opb.errors import OpbError
from opb.unit_tests.gold import Test, check_tests
from opb.unit_tests.page import Page

Outputs = Mapping[str, Any]


class Verdict(msgspec.Struct, frozen=True):
    id: str
    result: Literal["pass", "fail", "unsupported"]
    why: str = ""


def score(outputs: Outputs, tests: Sequence[Test], unsupported: Collection[str] = ()) -> list[Verdict]:
    """One verdict for each test of one page. `unsupported` names the outputs that the system cannot give."""
    return score_pages([(outputs, tests)], unsupported)[0]


def score_pages(
    pages: Sequence[tuple[Outputs, Sequence[Test]]], unsupported: Collection[str] = ()
) -> list[list[Verdict]]:
    """The verdicts of several pages. Their math is rendered together, which is quicker than a page at a time."""
    latex.forget()
    if problems := check_tests(test for _, tests in pages for test in tests):
        raise OpbError(problems[0])
    read = [_read(outputs, [test for test in tests if test.output_type not in unsupported]) for outputs, tests in pages]
    latex.render_all(formula for _, formulas in read for formula in formulas)
    verdicts = []
    for _, tests in pages:
        by_output, _ = read.pop(0)  # a page's views are large, so let each go when it is done
        verdicts.append([_verdict(test, by_output.get(test.output_type)) for test in tests])
    return verdicts


def _read(outputs: Outputs, tests: list[Test]) -> tuple[dict[str, Page | Unreadable], list[str]]:
    """Each output that a test reads, or why it cannot be read; and the LaTeX in them."""
    outputs = read_outputs(outputs)
    by_output: dict[str, Page | Unreadable] = {}
    formulas: list[str] = []
    for output_type in {test.output_type for test in tests}:
        page = by_output[output_type] = Page(outputs, tests[0].blank, output_type)
        try:
            formulas += [] if output_type == "blocks" else [formula.latex for formula in page.formulas]
        except Unreadable as error:
            by_output[output_type] = error
    return by_output, formulas


def _verdict(test: Test, page: Page | Unreadable | None) -> Verdict:
    if page is None:
        return Verdict(test.id, "unsupported", f"the system gives no {test.output_type}")
    try:
        why = str(page) if isinstance(page, Unreadable) else test.check.failure(page)
    except Unreadable as error:
        why = str(error)
    return Verdict(test.id, "pass") if why is None else Verdict(test.id, "fail", why)
