"""The `table` test: some cell matches, and so do the neighbours and headings that the test gives."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from opb.dataset.olmocr import OfficialTest
from opb.scorers.olmocr.grids import BadSpan, Grid, Headings, html_grids, pipe_grids
from opb.scorers.olmocr.text import least_ratio, normal_form, quoted, ratio
from opb.util.cached import cached

LEAST_RATIO = 0.5  # however many edits a test allows
STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
PLACES = {"up": "above it", "down": "below it", "left": "to its left", "right": "to its right"}


class Tables:
    """An output's tables, read once for all its tests."""

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self.normal_form = cache(normal_form)

    def check(self, test: OfficialTest) -> str | None:
        """Why the test fails, or None."""
        if isinstance(self._html, BadSpan):
            return str(self._html)
        tables = self._html if test.ignore_markdown_tables else self._pipes + self._html
        if not tables:
            return "the output has no HTML table" if test.ignore_markdown_tables else "the output has no table"
        cell = _Wanted(test.cell, test.max_diffs, self.normal_form)
        relations = {
            name: _Wanted(text, test.max_diffs, self.normal_form)
            for name in (*STEPS, "top_heading", "left_heading")
            if (text := getattr(test, name)) and self.normal_form(text)
        }
        fewest: list[str] | None = None
        for table in tables:
            for text, places in table.places.items():
                for row, column in places if cell.matches(text) else ():
                    faults = [
                        why for name, wanted in relations.items() if (why := table.fault(row, column, name, wanted))
                    ]
                    if not faults:
                        return None
                    if fewest is None or len(faults) < len(fewest):
                        fewest = faults
        return f"the cell was found, but {' and '.join(fewest)}" if fewest else f"no cell matches {quoted(cell.text)}"

    @cached
    def _pipes(self) -> "list[_Table]":
        return [_Table(grid) for grid in pipe_grids(self.raw)]

    @cached
    def _html(self) -> "list[_Table] | BadSpan":
        try:
            return [_Table(grid) for grid in html_grids(self.raw)]
        except BadSpan as error:
            return error


class _Wanted:
    """A text of the test, which remembers how like it each cell is."""

    def __init__(self, text: str, max_diffs: int, normal: Callable[[str], str]) -> None:
        self.text = normal(text)
        self.least = max(LEAST_RATIO, least_ratio(self.text, max_diffs))
        self.ratio = cache(lambda cell: ratio(self.text, normal(cell)))
        self.headed: dict[tuple[int, int], list[bool]] = {}

    def matches(self, cell: str) -> bool:
        return bool(self.ratio(cell) >= self.least)

    def heads(self, headings: Headings, line: int, cells: Iterable[str]) -> list[bool]:
        """For each cell of a column, or of a row, whether this text is one of its headings."""
        if (key := (id(headings), line)) not in self.headed:
            among_headings = max(map(self.ratio, headings.texts.get(line, ())), default=0.0)
            among_others = 0.0
            self.headed[key] = verdicts = []
            for place, cell in enumerate(cells):
                verdicts.append((among_headings or among_others) >= self.least)
                if cell and place in headings.places:
                    among_headings = max(among_headings, self.ratio(cell))
                elif cell:
                    among_others = max(among_others, self.ratio(cell))
        return self.headed[key]


class _Table:
    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.height, self.width = len(grid.rows), max(map(len, grid.rows))
        self.places: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        for row, cells in enumerate(grid.rows):
            for column, text in enumerate(cells):
                self.places[text].append((row, column))

    def at(self, row: int, column: int) -> str:
        cells = self.grid.rows[row]
        return cells[column] if column < len(cells) else ""

    def fault(self, row: int, column: int, relation: str, wanted: _Wanted) -> str | None:
        if relation == "top_heading":
            cells = (self.at(number, column) for number in range(self.height))
            holds = wanted.heads(self.grid.top, column, cells)[row]
            return None if holds else f"no heading of its column matches {quoted(wanted.text)}"
        if relation == "left_heading":
            holds = wanted.heads(self.grid.left, row, self.grid.rows[row])[column]
            return None if holds else f"no heading of its row matches {quoted(wanted.text)}"
        row, column = row + STEPS[relation][0], column + STEPS[relation][1]
        if not (0 <= row < self.height and 0 <= column < self.width) or wanted.matches(found := self.at(row, column)):
            return None
        return f"{PLACES[relation]} is {quoted(found)}, not {quoted(wanted.text)}"
