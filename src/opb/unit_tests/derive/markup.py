"""Evidence from HTML that is known to be right, read as an output is."""

import re
from itertools import pairwise

from opb.document.marks import BLOCK, BREAK, CLOSE, MARK, OPEN
from opb.document.text import text_of
from opb.unit_tests.derive import cells
from opb.unit_tests.derive.evidence import Evidence, Passage
from opb.unit_tests.page import Page

GAP = "\0"  # stands for what a right reading may write in several ways
SHORTEST_EQUATION = 7  # characters of LaTeX; a lone symbol says little
SHORTEST_PROSE = 80  # a shorter block may be a caption or a running head, whose place in the order is not certain


def _span(kind: str) -> str:
    return f"{OPEN[kind]}[^{OPEN[kind]}{CLOSE[kind]}]*{CLOSE[kind]}"


# Words with scripts or broken over a line, struck text and list markers.
_DOUBTFUL = re.compile(
    rf"(?<![^\s{OPEN['cell']}])[^\s{OPEN['cell']}]*?(?:{_span('sup')}|{_span('sub')}|-{BREAK}\w+)"
    rf"|{_span('strike')}|{_span('marker')}"
)


def from_html(html: str, derivation: str) -> Evidence | None:
    """None if it has no text. Raises `Unreadable` if it is too large for a page."""
    page = Page({"html": html})
    marked = _with_gaps(page)
    text = text_of(html)
    blocks = [_passages(block) for block in marked.split(BLOCK)]
    passages = [passage for block in blocks for passage in block]
    outside_tables = map(_passages, re.sub(_span("table"), BLOCK, marked).split(BLOCK))
    prose = [block for block in outside_tables if sum(len(passage.text) for passage in block) >= SHORTEST_PROSE]
    evidence = Evidence(
        derivation,
        html,
        text,
        whole=True,
        passages=passages,
        numbers=passages,
        orders=[(first[-1], second[0]) for first, second in pairwise(prose)],
        cells=cells.questions(page),
        equations=[formula.latex for formula in page.formulas if len(formula.latex) >= SHORTEST_EQUATION],
    )
    return evidence if text else None


def _with_gaps(page: Page) -> str:
    marked = page.document.marked
    edges = [0, *(edge for formula in page.formulas for edge in (formula.start, formula.end)), len(marked)]
    without_math = GAP.join(marked[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return _DOUBTFUL.sub(GAP, without_math)


def _plain(marked: str) -> str:
    return " ".join(MARK.sub("", marked).split())


def _passages(block: str) -> list[Passage]:
    tags = ("heading",) * (OPEN["heading"] in block) + ("table",) * (OPEN["cell"] in block)
    return [Passage(text, tags) for part in re.split(f"[{GAP}{BREAK}]", block) if (text := _plain(part))]
