"""Evidence from HTML that is known to be right, read as an output is."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from opb.document.fold import Fold
from opb.document.marks import BLOCK, BREAK, CLOSE, MARK, OPEN
from opb.unit_tests.derive.evidence import Evidence, Passage, Question, arg, scripts, spread
from opb.unit_tests.page import Page, text_of

CELLS = 12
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
_CELL = re.compile(f"{OPEN['cell']}([^{OPEN['cell']}{CLOSE['cell']}]*)")


def from_html(html: str, derivation: str) -> Evidence | None:
    """None if it has no text. Raises `Unreadable` if it is too large for a page."""
    page = Page({"html": html})
    marked = _with_gaps(page)
    cells = [_question(cell) for cell in spread(list(_cells(page, marked)), CELLS)]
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
        cells=cells,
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


def _question(cell: dict[str, str | list[str]]) -> Question:
    args = {
        name: [arg(Passage(one)) for one in text] if isinstance(text, list) else arg(Passage(text))
        for name, text in cell.items()
    }
    return Question("table_cell", args, {"table", *scripts(str(list(cell.values())))})


def _cells(page: Page, marked: str) -> Iterator[dict[str, str | list[str]]]:
    """Each body cell that its text alone picks out, with its column's headings and a neighbour."""
    written_texts = [_plain(cell) for cell in _CELL.findall(marked)]
    if len(written_texts) != page.document.marked.count(OPEN["cell"]):  # a gap swallowed some
        return
    copies = Counter(written_texts)
    for table, written in zip(page.tables(Fold()), page.document.tables, strict=True):
        sources = (written_texts[cell.index] for row in written for cell in row)
        texts = {cell: text for cell, text in zip(table.cells, sources, strict=True) if GAP not in text}
        texts = {cell: text for cell, text in texts.items() if not table.is_blank(cell)}
        headers = {x: [cell for cell in cells if cell.header and cell in texts] for x, cells in table.by_column.items()}
        for cell, text in texts.items():
            if cell.header or copies[text] > 1 or len(cell.rows) * len(cell.columns) > 1:
                continue
            relations: dict[str, str | list[str]] = {}
            above = [texts[top] for top in headers[cell.columns.start][:4] if top.rows.stop <= cell.rows.start]
            if above:
                relations |= {"headings": above} if len(above) > 1 else {"top_heading": above[0]}
            side = "left" if cell.columns.start else "right"
            for way in (side,) if above else (side, "up"):
                if neighbours := [texts[other] for other in table.neighbours(cell, way) if other in texts]:
                    relations[way] = neighbours[0]
            if relations:
                yield {"cell": text, **relations}
