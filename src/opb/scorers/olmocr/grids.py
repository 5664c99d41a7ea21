"""An output's tables, cut into cells as the official scorer cuts them, which is not how a browser would."""

import html
import html.entities
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import groupby

MAX_SLOTS = 500_000  # of a page's tables of one kind, with what spans cover; later rows are not read
MAX_CELL_TEXT = 5_000_000  # characters of a page's HTML cells, where an unclosed cell also holds all that follows
MAX_WIDTH = 1_000  # columns that one cell covers, as in a browser
VOID = {"area", "base", "basefont", "bgsound", "br", "col", "command", "embed", "frame", "hr", "image", "img"}
VOID |= {
    "input",
    "isindex",
    "keygen",
    "link",
    "menuitem",
    "meta",
    "nextid",
    "param",
    "source",
    "spacer",
    "track",
    "wbr",
}
NOT_TEXT = ("script", "style", "template", "rt", "rp")


@dataclass
class Headings:
    """Of a table's columns, or of its rows."""

    texts: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))  # by column, or by row
    places: set[int] = field(default_factory=set)  # the header rows, or the header columns


@dataclass
class Grid:
    rows: list[list[str]]  # a short row counts as padded with empty cells
    top: Headings = field(default_factory=Headings)
    left: Headings = field(default_factory=Headings)


class BadSpan(ValueError):
    """The official scorer stops at a span that is no whole number, and fails the test."""


def pipe_grids(raw: str) -> Iterator[Grid]:
    for has_pipe, group in groupby(raw.strip().split("\n"), lambda line: "|" in line):
        lines = list(group)
        if not has_pipe or len(lines) < 2:
            continue
        rows = [cells for cells in map(_pipe_cells, lines) if "".join(cells).strip("-: ")]
        if rows:
            grid = Grid(rows, Headings(places={0}), Headings(places={0}))
            grid.top.texts.update((column, [text]) for column, text in enumerate(rows[0]))
            grid.left.texts.update((number, row[:1]) for number, row in enumerate(rows) if number)
            yield grid


def _pipe_cells(line: str) -> list[str]:
    cells = [cell.strip() for cell in line.split("|")]
    return cells[not cells[0] : len(cells) - (not cells[-1])]


@dataclass
class _Element:
    """A table, a row or a cell. It holds those of the parser's rows, cells or characters from `start` to `end`."""

    tag: str
    start: int
    end: int | None = None
    attributes: dict[str, str | None] = field(default_factory=dict)
    in_head: bool = False

    def span(self, name: str) -> int:
        written = self.attributes.get(name, "1")
        try:
            return int(written or "")
        except ValueError:
            raise BadSpan(f'a cell has {name}="{(written or "")[:20]}", which is no whole number') from None


class _Tables(HTMLParser):
    """An end tag closes the nearest open element of its name, and all within. Nothing else closes one."""

    def __init__(self) -> None:
        super().__init__(convert_charrefs=False)
        self.tables: list[_Element] = []
        self.rows: list[_Element] = []
        self.cells: list[_Element] = []
        self.texts: list[str] = []
        self._length = 0
        self._stack: list[tuple[str, _Element | None]] = []
        self._open: Counter[str] = Counter()
        self._hidden = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        element = None
        if tag in ("td", "th"):
            self.cells.append(element := _Element(tag, self._length, None, dict(attrs)))
        elif tag == "tr":
            self.rows.append(element := _Element(tag, len(self.cells), in_head=self._open["thead"] > 0))
        elif tag == "table":
            self.tables.append(element := _Element(tag, len(self.rows)))
        elif tag == "br":
            self.handle_data("\n")
        if tag not in VOID:
            self._stack.append((tag, element))
            self._open[tag] += 1
            self._hidden += tag in NOT_TEXT

    def handle_endtag(self, tag: str) -> None:
        closed = None
        while closed != tag and self._open[tag]:
            closed, element = self._stack.pop()
            self._open[closed] -= 1
            self._hidden -= closed in NOT_TEXT
            if element:
                element.end = (
                    len(self.rows) if closed == "table" else len(self.cells) if closed == "tr" else self._length
                )

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.texts.append(data)
            self._length += len(data)

    def handle_entityref(self, name: str) -> None:
        self.handle_data(html.entities.html5.get(f"{name};", f"&{name}"))

    def handle_charref(self, name: str) -> None:
        self.handle_data(html.unescape(f"&#{name[:12]};"))


def html_grids(raw: str) -> list[Grid]:
    if not re.search("<table", raw, re.IGNORECASE):
        return []
    parser = _Tables()
    parser.feed(raw)
    parser.close()
    reader = _GridReader(parser)
    return [grid for table in parser.tables if (grid := reader.grid(table)).rows]


class _GridReader:
    def __init__(self, parser: _Tables) -> None:
        self.parser = parser
        self.text = "".join(parser.texts)
        self.slots_left = MAX_SLOTS
        self.text_left = MAX_CELL_TEXT

    def grid(self, table: _Element) -> Grid:
        grid = Grid([])
        rows = self.parser.rows[table.start : table.end] if self.slots_left > 0 else []
        covered: dict[tuple[int, int], str] = {}  # what a span from above leaves in a slot
        wide_headings = []
        for number, row in enumerate(rows):
            if min(self.slots_left, self.text_left) <= 0:
                break
            self.slots_left -= 1
            if row.in_head:
                grid.top.places.add(number)
            slots, column = [], 0
            for cell in self.parser.cells[row.start : row.end]:
                while (number, column) in covered:
                    slots.append(covered[number, column])
                    column += 1
                text = self.text[cell.start : cell.end]
                self.text_left -= len(text)
                slots.append(text := text.strip())
                height, width = (cell.span("rowspan"), cell.span("colspan")) if cell.attributes else (1, 1)
                spanned = range(number, min(number + height, len(rows)))
                columns = range(column, column + min(width, MAX_WIDTH))
                self.slots_left -= max(1, len(spanned) * len(columns))
                if min(self.slots_left, self.text_left) <= 0:
                    break
                for below in spanned[1:]:
                    covered.update(((below, place), text if place == column else "") for place in columns)
                if cell.tag == "th":
                    grid.top.places.update([number, *spanned])
                    grid.left.places.update(columns)
                    for place in columns:
                        grid.top.texts[place].append(text)
                    if width > 1:
                        wide_headings.append((column, text))
                if height > 1 and (cell.tag == "th" or column in grid.left.places):
                    for below in spanned if cell.tag == "th" else spanned[1:]:
                        grid.left.texts[below].append(text)
                column += width
            grid.rows.append(slots)

        body_width = max(
            (len(slots) for number, slots in enumerate(grid.rows) if number not in grid.top.places), default=0
        )
        for column, text in dict.fromkeys(wide_headings):
            for place in range(column, body_width):
                grid.top.texts[place].append(text)
        for number, slots in enumerate(grid.rows):
            grid.left.texts[number] += [
                text for column, text in enumerate(slots) if text and column in grid.left.places
            ]
        return grid
