"""The `table` test: some cell matches, and so do the neighbours and headings that the test gives."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice

from opb.dataset.olmocr import RELATIONS, OfficialTest
from opb.scorers.olmocr.grids import MAX_SLOTS, BadSpan, Grid, Headings, html_grids, pipe_grids
from opb.scorers.olmocr.text import least_ratio, normal_form, quoted, ratio
from opb.util.cached import cached

LEAST_RATIO = 0.5  # however many edits a test allows
MAX_CANDIDATES = 20_000  # cells that match one test; only a table that loops has more
STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
PLACES = {"up": "above it", "down": "below it", "left": "to its left", "right": "to its right"}


class _Wanted:
    """A text of the test, which remembers how like it each cell is."""

    def __init__(self, text: str, max_diffs: int, normal: Callable[[str], str]) -> None:
        self.text = normal(text)
        self.least = max(LEAST_RATIO, least_ratio(self.text, max_diffs))
        self.ratio = cache(lambda cell: ratio(self.text, normal(cell)))
        self._heads: dict[tuple[int, int], list[bool]] = {}

    def matches(self, cell: str) -> bool:
        return self.ratio(cell) >= self.least

    def heads(self, headings: Headings, line: int, cells: Iterable[str]) -> list[bool]:
        """For each cell of a column, or of a row, whether this text heads it.

        The ordinary cells before it count only if no heading is in the least like this text.
        """
        if (key := (id(headings), line)) not in self._heads:
            among_headings, among_others = max(map(self.ratio, headings.texts.get(line, ())), default=0.0), 0.0
            self._heads[key] = verdicts = []
            for place, cell in enumerate(cells):
                verdicts.append((among_headings or among_others) >= self.least)
                if cell and place in headings.places:
                    among_headings = max(among_headings, self.ratio(cell))
                elif cell:
                    among_others = max(among_others, self.ratio(cell))
        return self._heads[key]


class _Table:
    def __init__(self, grid: Grid, most_slots: int) -> None:
        self.grid = grid
        self.width = max(map(len, grid.rows))
        self.height = min(len(grid.rows), most_slots // self.width)
        self.places: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        for row, cells in enumerate(grid.rows[: self.height]):
            for column, text in enumerate(cells):
                self.places[text].append((row, column))

    def holds(self, row: int, column: int, relation: str, wanted: _Wanted) -> bool:
        if relation == "top_heading":
            return wanted.heads(self.grid.top, column, (self._at(above, column) for above in range(self.height)))[row]
        if relation == "left_heading":
            return wanted.heads(self.grid.left, row, self.grid.rows[row])[column]
        row, column = row + STEPS[relation][0], column + STEPS[relation][1]
        is_inside = 0 <= row < self.height and 0 <= column < self.width
        return not is_inside or wanted.matches(self._at(row, column))

    def explain(self, row: int, column: int, relation: str, wanted: _Wanted) -> str:
        if relation not in STEPS:
            return f"no heading of its {'column' if relation == 'top_heading' else 'row'} matches {quoted(wanted.text)}"
        found = normal_form(self._at(row + STEPS[relation][0], column + STEPS[relation][1]))
        return f"{PLACES[relation]} is {quoted(found) if found else 'an empty cell'}, not {quoted(wanted.text)}"

    def _at(self, row: int, column: int) -> str:
        cells = self.grid.rows[row]
        return cells[column] if column < len(cells) else ""


class Tables:
    """An output's tables, read once for all its tests."""

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self._normal_form = cache(normal_form)

    def check(self, test: OfficialTest) -> str | None:
        """Why the test fails, or None."""
        if isinstance(self._html, BadSpan):
            return str(self._html)
        tables = self._html if test.ignore_markdown_tables else self._pipes + self._html
        if not tables:
            return "the output has no HTML table" if test.ignore_markdown_tables else "the output has no table"
        cell = _Wanted(test.cell, test.max_diffs, self._normal_form)
        related = {name: _Wanted(getattr(test, name) or "", test.max_diffs, self._normal_form) for name in RELATIONS}
        related = {name: wanted for name, wanted in related.items() if wanted.text}
        candidates = (
            (table, place)
            for table in tables
            for text in filter(cell.matches, table.places)
            for place in table.places[text]
        )
        nearest = None
        for table, place in islice(candidates, MAX_CANDIDATES):
            unmet = [name for name, wanted in related.items() if not table.holds(*place, name, wanted)]
            if not unmet:
                return None
            if nearest is None or len(unmet) < len(nearest):
                nearest = [table.explain(*place, name, related[name]) for name in unmet]
        return f"the cell was found, but {' and '.join(nearest)}" if nearest else f"no cell matches {quoted(cell.text)}"

    @cached
    def _pipes(self) -> list[_Table]:
        return list(_within_limit(pipe_grids(self.raw)))

    @cached
    def _html(self) -> list[_Table] | BadSpan:
        try:
            return list(_within_limit(html_grids(self.raw)))
        except BadSpan as error:
            return error


def _within_limit(grids: Iterable[Grid]) -> Iterator[_Table]:
    slots_left = MAX_SLOTS
    for grid in grids:
        table = _Table(grid, slots_left)
        slots_left -= table.height * table.width
        yield table
