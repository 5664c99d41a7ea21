"""`table_cell`: some cell holds a text and stands in the right relations to others."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from opb.document.marks import Span
from opb.unit_tests.checks.base import Check, Phrase, listed
from opb.unit_tests.explain.cell import WHERE, cell_not_found, wrong_relation
from opb.unit_tests.grid import Cell, Table
from opb.unit_tests.match import equals
from opb.unit_tests.page import Page
from opb.unit_tests.reason import Failure
from opb.unit_tests.text import Text

SIDES = ("up", "down", "left", "right")
HEADING_SIDES = {"top_heading": "up", "left_heading": "left", "right_heading": "right"}
Result = TypeVar("Result")
RELATIONS = (*SIDES, *HEADING_SIDES, "headings", "row_groups", "section")
NEVER = 10**9  # further than any row or column


class Neighbour(Phrase, frozen=True):
    """A text, or `empty` for a blank cell, or `edge` for the table's end."""

    empty: bool = False
    edge: bool = False

    def __post_init__(self) -> None:
        if self.empty + self.edge + (self.text is not None) != 1:
            raise ValueError("it needs just one of `text`, `empty` and `edge`")
        if self.text is not None:
            super().__post_init__()

    def __str__(self) -> str:
        return "a blank" if self.empty else "the table's edge" if self.edge else super().__str__()


class TableCell(Check, frozen=True):
    family = "tables"
    cell: Phrase
    up: Neighbour | None = None
    down: Neighbour | None = None
    left: Neighbour | None = None
    right: Neighbour | None = None
    top_heading: Phrase | None = None
    left_heading: Phrase | None = None
    right_heading: Phrase | None = None
    headings: tuple[Phrase, ...] = ()
    row_groups: tuple[Phrase, ...] = ()
    section: Phrase | None = None

    def relations(self) -> list[str]:
        """The names of those that the test gives."""
        return [name for name in RELATIONS if getattr(self, name)]

    def _wanted_as(self, name: str) -> str:
        arg = getattr(self, name)
        return listed(arg) if isinstance(arg, tuple) else str(arg)

    def failure(self, page: Page) -> Failure | None:
        tables = page.tables(self.fold)
        reader, relations = CellReader(self, page.text(self.fold)), self.relations()
        blanks = [side for side in SIDES if side in relations and getattr(self, side).text is None]
        beside = [side for side in ("left", "right") if side in relations and side not in blanks]
        others = tuple(name for name in relations if name not in blanks + beside)
        passed, nearest = False, None
        for table in tables:
            for cell, line in reader.cells_holding(table, self.cell):
                wrong = reader.wrong_for_any_line(table, cell, line is not None, others) + [
                    side for side in beside if not reader.holds(table, cell, line, side)
                ]
                if not wrong:
                    wrong = [side for side in blanks if not reader.is_clear(table, cell, line, side)]
                    if wrong:
                        return self._mismatch(table, cell, wrong[0])
                    if not blanks:
                        return None
                    passed = True
                elif nearest is None or len(wrong) < len(nearest[2]):
                    nearest = table, cell, wrong
        if passed:
            return None
        if nearest:
            return self._mismatch(nearest[0], nearest[1], nearest[2][0])
        return lambda: cell_not_found(self.wanted(self.cell), page, self.fold)

    def _mismatch(self, table: Table, cell: Cell, name: str) -> Failure:
        return lambda: wrong_relation(table, cell, name, self._wanted_as(name), related(table, cell, name))

    def describe(self) -> str:
        relations = " and ".join(f"{self._wanted_as(name)} {WHERE[name]}" for name in self.relations())
        return f"has a table cell {self.cell}" + f", with {relations}" * bool(relations)


def related(table: Table, cell: Cell, name: str) -> list[Cell]:
    """The cells that a relation reads, for a reason to name."""
    if name in SIDES:
        return table.neighbours(cell, name)
    side = "up" if name == "headings" else HEADING_SIDES.get(name, "left")
    index = (cell.columns if side == "up" else cell.rows).start
    cells = [other for other in _line(table, side, index) if _far_side(other, side) <= _near_side(cell, side)]
    if name in HEADING_SIDES:
        return [other for other in cells if other.header] or cells[:1]
    section = table.sections[cell.rows.start]
    return [section, *cells] if section and side == "left" else cells


def _line(table: Table, side: str, index: int) -> list[Cell]:
    """A column or a row, beginning at the table's edge on `side`."""
    return table.by_column[index] if side == "up" else table.by_row[index][:: -1 if side == "right" else 1]


def _near_side(cell: Cell, side: str) -> int:
    """How far a cell begins from the table's edge on `side`, and in `_far_side`, how far it ends."""
    return cell.rows.start if side == "up" else cell.columns.start if side == "left" else -cell.columns.stop


def _far_side(cell: Cell, side: str) -> int:
    return _near_side(cell, side) + len(cell.rows if side == "up" else cell.columns)


def _remembering(function: Callable[..., Result]) -> Callable[..., Result]:
    """`functools.cache`, but quick to set up, since each test needs its own."""
    results: dict[Any, Result] = {}
    return lambda *args: results[args] if args in results else results.setdefault(args, function(*args))


class CellReader:
    """Compares one test's texts with cells. It reads each row and column once, however many cells match."""

    def __init__(self, check: Check, text: Text) -> None:
        self.check, self.text = check, text
        self._equal: dict[object, bool] = {}
        self.lines: Callable[[Cell], list[Span]] = _remembering(lambda cell: text.lines(*cell.span))
        self.wrong_for_any_line = _remembering(self._wrong_for_any_line)
        self.has = _remembering(self._has)
        self.heading_range = _remembering(self._heading_range)
        self.path_end = _remembering(self._path_end)
        self.label_end = _remembering(self._label_end)

    def equal(self, span: Span, *args: Phrase) -> bool:
        """Remembered by its content where the markup adds nothing, since a looped output repeats one text."""
        plain = b"1" not in self.text.styled[slice(*span)]
        known = self.text.chars[slice(*span)] if plain else span, args
        if known not in self._equal:
            self._equal[known] = equals(self.check.wanted(*args), self.text, *span)
        return self._equal[known]

    def _has(self, cell: Cell, arg: Phrase) -> bool:
        return any(self.equal(span, arg) for span in dict.fromkeys([cell.span, *self.lines(cell)]))

    def cells_holding(self, table: Table, arg: Phrase) -> Iterator[tuple[Cell, int | None]]:
        """The cells that equal a text, each with the number of the line that does, or None for the whole."""
        for cell in table.cells_that_may_hold(self.check.wanted(arg)):
            if self.equal(cell.span, arg):
                yield cell, None
            elif len(lines := self.lines(cell)) > 1:
                yield from ((cell, number) for number, line in enumerate(lines) if self.equal(line, arg))

    def _wrong_for_any_line(self, table: Table, cell: Cell, by_line: bool, names: tuple[str, ...]) -> list[str]:
        """The relations that fail, of those to which it is all one which of a cell's lines matched."""
        return [name for name in names if not self.holds(table, cell, 0 if by_line else None, name)]

    def holds(self, table: Table, cell: Cell, line: int | None, name: str) -> bool:
        arg = getattr(self.check, name)
        if name in SIDES:
            return any(self._is_neighbour(table, other, line, name, arg) for other in table.neighbours(cell, name))
        if name == "section":
            return self._in_section(table, cell, arg)
        side = "up" if name == "headings" else HEADING_SIDES.get(name, "left")
        indexes, place = cell.columns if side == "up" else cell.rows, _near_side(cell, side)
        if name in HEADING_SIDES:
            return any(place in under for index in indexes for under in self.heading_range(table, side, index, arg))
        return any(self.path_end(table, side, index, arg) <= place for index in indexes)

    def _is_neighbour(self, table: Table, other: Cell, line: int | None, side: str, arg: Phrase) -> bool:
        if side in ("left", "right"):
            other = table.value_above.get(other, other) if other.span[0] == other.span[1] else other
            lines = self.lines(other) if line is None else self.lines(other)[line : line + 1]
        elif line is not None:
            lines = []
        else:
            lines = self.lines(other)[-1:] if side == "up" else self.lines(other)[:1]
        return any(self.equal(span, arg) for span in dict.fromkeys([other.span, *lines]))

    def _heading_range(self, table: Table, side: str, index: int, arg: Phrase) -> list[range]:
        """The places along a line that have `arg` for a heading. Its first cell serves only up to a header cell."""
        cells = _line(table, side, index)
        headers = [cell for cell in cells if cell.header and cell.span[0] < cell.span[1]]
        ranges = [range(_far_side(cell, side), NEVER) for cell in headers if self.equal(cell.span, arg)][:1]
        if self.equal(cells[0].span, arg):
            ranges.append(range(_far_side(cells[0], side), _far_side(headers[0], side) if headers else NEVER))
        return ranges

    def _path_end(self, table: Table, side: str, index: int, args: tuple[Phrase, ...]) -> int:
        """How far along a line all of `args` have been met, in order."""
        section = table.sections[index] if side == "left" else None
        met = self._met_in(section, args, 0) if section else 0
        if met == len(args):
            return 0
        values = table.value_before if side == "up" else table.value_above
        for cell in _line(table, side, index):
            met = self._met_in(values.get(cell, cell), args, met)
            if met == len(args):
                return _far_side(cell, side)
        return NEVER

    def _met_in(self, cell: Cell, args: tuple[Phrase, ...], met: int) -> int:
        """How many of `args` are met after one more cell. The cell, or each of its lines, may hold several."""

        def after(span: Span, met: int) -> int:
            return next((end for end in range(len(args), met, -1) if self.equal(span, *args[met:end])), met)

        by_lines, lines = met, self.lines(cell)
        for line in lines if len(lines) > 1 else []:
            by_lines = after(line, by_lines)
        return max(after(cell.span, met), by_lines)

    def _in_section(self, table: Table, cell: Cell, arg: Phrase) -> bool:
        section = table.sections[cell.rows.start]
        return (section is not None and self.has(section, arg)) or self.label_end(
            table, cell.rows.start, arg
        ) <= cell.columns.start

    def _label_end(self, table: Table, row: int, arg: Phrase) -> int:
        labels = (cell for cell in table.by_row[row] if cell.columns.start == 0 or len(cell.rows) > 1)
        return next((cell.columns.stop for cell in labels if self.has(cell, arg)), NEVER)

    def is_clear(self, table: Table, cell: Cell, line: int | None, side: str) -> bool:
        """Whether a cell has the blank or the edge that the test wants on one side."""
        if line is not None and side in ("up", "down"):
            return False
        if getattr(self.check, side).empty:
            return bool(table.beside(cell, side)) and all(map(table.is_blank, table.neighbours(cell, side)))
        last_top, first_bottom, last_left, first_right = table.written_area
        return {
            "up": first_bottom > cell.rows.start,
            "down": last_top < cell.rows.stop,
            "left": first_right > cell.columns.start,
            "right": last_left < cell.columns.stop,
        }[side]
