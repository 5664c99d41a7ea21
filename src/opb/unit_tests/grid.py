"""Tables, with their spans laid out on a grid."""

import re
from collections import defaultdict

import msgspec

from opb.document.html import Unreadable, WrittenCell
from opb.document.marks import Span
from opb.unit_tests.match import Wanted, surely
from opb.unit_tests.reason import Spot
from opb.unit_tests.text import Text
from opb.util.cached import cached

MAX_COLSPAN = 1000  # as in a browser; a larger one means "the whole row"
MAX_SLOTS = 200_000  # that the cells of one page cover


class Cell(msgspec.Struct, eq=False, gc=False):
    span: Span  # in the page's text
    header: bool
    has_image: bool
    rows: range
    columns: range


class Table:
    def __init__(self, written: list[list[WrittenCell]], text: Text, slots_left: int) -> None:
        self.text = text
        self.cells: list[Cell] = []
        self.grid: list[dict[int, Cell]] = [{} for _ in written]
        self.slots = 0
        longest_row, spans = max(map(len, written), default=0), text.spans["cell"]
        for top, (row, slots) in enumerate(zip(written, self.grid, strict=True)):
            left, own_row = 0, range(top, top + 1)
            for source in row:
                index, header, has_image = source.index, source.header, source.has_image
                height, width = source.rows, source.columns
                while left in slots:
                    left += 1
                if height == width == 1:
                    slots[left] = cell = Cell(
                        text.trim(*spans[index]), header, has_image, own_row, range(left, left + 1)
                    )
                    self.cells.append(cell)
                    continue
                rows = range(top, min(top + (height or len(written)), len(written)))
                columns = range(left, left + (longest_row if width > MAX_COLSPAN else width or 1))
                self.slots += len(rows) * len(columns) - 1
                if self.slots + len(self.cells) >= slots_left:
                    raise Unreadable(f"runaway output: its tables' cells cover more than {MAX_SLOTS:,} slots")
                self.cells.append(Cell(text.trim(*spans[index]), header, has_image, rows, columns))
                for covered in rows:
                    for column in columns:
                        self.grid[covered].setdefault(column, self.cells[-1])
        self.slots += len(self.cells)
        self.height = len(self.grid)
        self.width = max((max(row) + 1 for row in self.grid if row), default=0)

    def spot(self) -> Spot | None:
        return self.text.spot(self.cells[0].span[0], self.cells[-1].span[1]) if self.cells else None

    def cells_that_may_hold(self, wanted: Wanted) -> list[Cell]:
        return [self.cells[index] for index in wanted.may_be_in_which(self._keys)]

    @cached
    def _keys(self) -> list[str]:
        key = surely(self.text.key)
        return [key[cell.span[0] : cell.span[1]] for cell in self.cells]

    def is_blank(self, cell: Cell) -> bool:
        """Whether a cell holds no more than rules, dashes and empty boxes."""
        return not cell.has_image and not writing(self.text, *cell.span)

    def beside(self, cell: Cell, side: str) -> list[tuple[int, int]]:
        """The slots of the table that touch a cell on one side."""
        rows = {"up": [cell.rows.start - 1], "down": [cell.rows.stop]}.get(side, cell.rows)
        columns = {"left": [cell.columns.start - 1], "right": [cell.columns.stop]}.get(side, cell.columns)
        return [
            (row, column) for row in rows for column in columns if 0 <= row < self.height and 0 <= column < self.width
        ]

    def neighbours(self, cell: Cell, side: str) -> list[Cell]:
        found = (self.grid[row].get(column) for row, column in self.beside(cell, side))
        return [neighbour for neighbour in dict.fromkeys(found) if neighbour]

    @cached
    def by_row(self) -> list[list[Cell]]:
        """Each row's cells from left to right, a merged cell once."""
        return [list(dict.fromkeys(row[column] for column in sorted(row))) for row in self.grid]

    @cached
    def by_column(self) -> dict[int, list[Cell]]:
        columns = defaultdict(list)
        for cell in self.cells:
            for column in cell.columns:
                columns[column].append(cell)
        return columns

    @cached
    def value_above(self) -> dict[Cell, Cell]:
        """For each blank cell, the value written over it: how a merged cell looks when its span is lost."""
        values: dict[Cell, Cell] = {}
        for column in self.by_column.values():
            value = None
            for cell in column:
                if cell.span[0] < cell.span[1]:
                    value = cell
                elif value:
                    values.setdefault(cell, value)
        return values

    @cached
    def value_before(self) -> dict[Cell, Cell]:
        """For each blank cell, the heading written before it, which ends where a heading above it does."""
        values: dict[Cell, Cell] = {}
        headed: set[int] = set()  # the columns at which some text above begins
        for row in self.by_row:
            value = None
            for cell in row:
                if cell.span[0] < cell.span[1]:
                    value = cell
                    headed.add(cell.columns.start)
                elif cell.columns.start in headed:
                    value = None
                elif value:
                    values.setdefault(cell, value)
        return values

    @cached
    def labels(self) -> list[Cell | None]:
        """For each row that is a section row, its label: the first cell, and the only text."""
        return [self._label(cells) for cells in self.by_row]

    def _label(self, cells: list[Cell]) -> Cell | None:
        if self.width < 2 or not cells or cells[0].columns.start or self.is_blank(cells[0]):
            return None
        key = self.text.key
        label = key[slice(*cells[0].span)]
        return cells[0] if all(key[slice(*cell.span)] == label or self.is_blank(cell) for cell in cells[1:]) else None

    @cached
    def sections(self) -> list[Cell | None]:
        """For each row, the label of the nearest section row above it."""
        sections: list[Cell | None] = [None]
        for label in self.labels:
            sections.append(label or sections[-1])
        return sections

    @cached
    def written_area(self) -> tuple[int, int, int, int]:
        """The last place where a written cell begins and the first where one ends, for rows and then columns."""
        cells = [cell for cell in self.cells if not self.is_blank(cell)] or self.cells
        return (
            max(cell.rows.start for cell in cells),
            min(cell.rows.stop for cell in cells),
            max(cell.columns.start for cell in cells),
            min(cell.columns.stop for cell in cells),
        )


def lay_out(tables: list[list[list[WrittenCell]]], text: Text) -> list[Table]:
    laid_out: list[Table] = []
    slots_left = MAX_SLOTS
    for written in tables:
        laid_out.append(Table(written, text, slots_left))
        slots_left -= laid_out[-1].slots
    return laid_out


WRITING = re.compile(r"[^\W_]|[☒■●✓✗]")


def writing(text: Text, start: int, end: int) -> str:
    """The letters, digits and ticks of a stretch, without struck text and list markers."""
    found = WRITING.finditer(text.key, start, end)
    return "".join(sign[0] for sign in found if text.unmeant[sign.start()] != ord("1"))
