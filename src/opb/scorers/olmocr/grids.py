"""An output's tables, cut into cells as the official scorer cuts them, which is not how a browser would."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from opb.scorers.olmocr.markup import Element, Markup, read_markup

MAX_SLOTS = 200_000  # of a page's tables of one kind, with what spans cover; later rows are not read
MAX_CELL_TEXT = 5_000_000  # characters of a page's HTML cells, where an unclosed cell also holds all that follows
MAX_WIDTH = 1_000  # columns that one cell covers, as in a browser


@dataclass
class Headings:
    """Of a table's columns, or of its rows."""

    texts: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))  # by column, or by row
    places: set[int] = field(default_factory=set)  # the header rows, or the header columns


@dataclass
class Grid:
    rows: list[list[str]] = field(default_factory=list)  # a short row counts as padded with empty cells
    top: Headings = field(default_factory=Headings)
    left: Headings = field(default_factory=Headings)


class BadSpan(ValueError):
    """The official scorer fails a test at a span that is no whole number."""


def pipe_grids(raw: str) -> Iterator[Grid]:
    for has_pipe, group in groupby(raw.split("\n"), lambda line: "|" in line):
        lines = list(group)
        if not has_pipe or len(lines) < 2:
            continue
        if rows := [cells for cells in map(_pipe_cells, lines) if "".join(cells).strip("-: ")]:
            grid = Grid(rows, Headings(places={0}), Headings(places={0}))
            grid.top.texts.update((column, [text]) for column, text in enumerate(rows[0]))
            grid.left.texts.update((number, row[:1]) for number, row in enumerate(rows) if number)
            yield grid


def _pipe_cells(line: str) -> list[str]:
    cells = [cell.strip() for cell in line.split("|")]
    return cells[not cells[0] : len(cells) - (not cells[-1])]


def html_grids(raw: str) -> Iterator[Grid]:
    if re.search("<table", raw, re.IGNORECASE):
        reader = _HtmlReader(read_markup(raw))
        yield from (grid for grid in map(reader.grid, reader.markup.tables) if any(grid.rows))


class _HtmlReader:
    def __init__(self, markup: Markup) -> None:
        self.markup = markup
        self.slots_left, self.text_left = MAX_SLOTS, MAX_CELL_TEXT

    def grid(self, table: Element) -> Grid:
        grid = Grid()
        rows = self.markup.rows[table.start : table.end] if self._spend() else []
        covered: dict[tuple[int, int], str] = {}  # what a span from above leaves in a slot
        wide_headings: list[tuple[int, str]] = []
        for number, row in enumerate(rows):
            if not self._spend():
                break
            if row.in_head:
                grid.top.places.add(number)
            slots, column = [], 0
            for cell in self.markup.cells[row.start : row.end]:
                while (number, column) in covered:
                    slots.append(covered[number, column])
                    column += 1
                written = self.markup.text[cell.start : cell.end]
                height, width = _span(cell, "rowspan"), _span(cell, "colspan")
                down, across = (
                    range(number, min(number + height, len(rows))),
                    range(column, column + min(width, MAX_WIDTH)),
                )
                if not self._spend(len(down) * len(across), len(written)):
                    break
                slots.append(text := written.strip())  # once, whatever its width, so the row's later cells move left
                for below in down[1:]:
                    covered.update(((below, place), text if place == column else "") for place in across)
                if cell.tag == "th":
                    grid.top.places.update([number, *down])
                    grid.left.places.update(across)
                    for place in across:
                        grid.top.texts[place].append(text)
                    if width > 1:
                        wide_headings.append((column, text))
                if height > 1 and (cell.tag == "th" or column in grid.left.places):
                    for below in down if cell.tag == "th" else down[1:]:
                        grid.left.texts[below].append(text)
                column += width
            grid.rows.append(slots)
        self._finish_headings(grid, wide_headings)
        return grid

    def _finish_headings(self, grid: Grid, wide_headings: list[tuple[int, str]]) -> None:
        """A heading that spans columns heads all the rest too, and a row's cells in header columns head that row."""
        body = (slots for number, slots in enumerate(grid.rows) if number not in grid.top.places)
        width = max(map(len, body), default=0)
        for column, text in dict.fromkeys(wide_headings):
            for place in range(column, width) if self._spend(width - column) else ():
                grid.top.texts[place].append(text)
        for number, slots in enumerate(grid.rows):
            grid.left.texts[number] += [text for place, text in enumerate(slots) if text and place in grid.left.places]

    def _spend(self, slots: int = 1, characters: int = 0) -> bool:
        """Whether the page is still within its limits."""
        self.slots_left -= max(slots, 1)
        self.text_left -= characters
        return self.slots_left >= 0 and self.text_left >= 0


def _span(cell: Element, name: str) -> int:
    written = cell.attributes.get(name, "1") or ""
    try:
        return int(written)
    except ValueError:
        raise BadSpan(f'a cell has {name}="{written[:20]}", which is no whole number') from None
