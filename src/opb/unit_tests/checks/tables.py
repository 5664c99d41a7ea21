"""Guards on tables as a whole. They do not read figures."""

from typing import Annotated

import msgspec

from opb.unit_tests.checks.base import Check, Count, Phrase, Positive, counted, listed
from opb.unit_tests.checks.cell import CellReader
from opb.unit_tests.grid import Table
from opb.unit_tests.page import Fraction, Page
from opb.unit_tests.reason import Failure, Reason


class MaxTables(Check, frozen=True):
    family = "tables"
    max: Count

    def failure(self, page: Page) -> Failure | None:
        count = len(page.document.tables)
        return Reason(f"wanted at most {counted(self.max, 'table')}, found {count}") if count > self.max else None

    def describe(self) -> str:
        return f"has at most {counted(self.max, 'table')}"


class EmptyCellRatio(Check, frozen=True):
    family = "tables"
    max: Fraction
    min_cells: Positive = 20

    def __post_init__(self) -> None:
        if self.max == 1:
            raise ValueError("a `max` of 1 would pass any output")

    def failure(self, page: Page) -> Failure | None:
        for number, table in enumerate(page.tables(self.fold), 1):
            slots = sum(map(len, table.grid))  # a short row has fewer
            if slots >= self.min_cells and (share := _empty_share(table)) > self.max:
                why = f"{share:.0%} of the {slots} cells of table {number} are empty, and {self.max:.0%} may be"
                return Reason(why, table.spot())
        return None

    def describe(self) -> str:
        return f"has no table with more than {self.max:.0%} of its cells empty"


def _empty_share(table: Table) -> float:
    written = {cell for cell in table.cells if not table.is_blank(cell)}
    filled = [sum(cell in written for cell in row.values()) for row in table.grid]
    blanks = [len(row) - count for row, count in zip(table.grid, filled, strict=True)]
    section_blanks = sum(count for count, label in zip(blanks, table.labels, strict=True) if label)
    filled_elsewhere = sum(count for count, label in zip(filled, table.labels, strict=True) if not label)
    empty = sum(blanks) - min(section_blanks, filled_elsewhere)
    return empty / (empty + sum(filled))


class NoBlockInCell(Check, frozen=True):
    family = "tables"

    def failure(self, page: Page) -> Failure | None:
        found = page.document.block_in_cell
        return Reason(f"a table cell holds {found}") if found else None

    def describe(self) -> str:
        return "has no paragraph, list or other block inside a table cell"


class TableShape(Check, frozen=True):
    family = "tables"
    anchors: Annotated[tuple[Phrase, ...], msgspec.Meta(min_length=1)]
    cols: tuple[Count, Count]
    rows: tuple[Count, Count]

    def __post_init__(self) -> None:
        if self.cols[0] > self.cols[1] or self.rows[0] > self.rows[1]:
            raise ValueError("`cols` and `rows` are each [lowest, highest]")

    def failure(self, page: Page) -> Failure | None:
        tables, reader = page.tables(self.fold), CellReader(self, page.text(self.fold))
        held = [sum(any(reader.cells_holding(table, anchor)) for anchor in self.anchors) for table in tables]
        most = max(held, default=0)
        if not most:
            lack = "no table holds any of them" if tables else "the output has no table"
            return Reason(f"wanted a table with the cells {listed(self.anchors)}, but {lack}")
        for table, count in zip(tables, held, strict=True):
            fits = self.cols[0] <= table.width <= self.cols[1] and self.rows[0] <= table.height <= self.rows[1]
            if count == most and not fits:
                found = f"{counted(table.width, 'column')} and {counted(table.height, 'row')}"
                return Reason(f"wanted a table of {self._shape()}, found {found}", table.spot())
        return None

    def _shape(self) -> str:
        sizes = ((*self.cols, "column"), (*self.rows, "row"))
        return " and ".join(f"{low} to " * (low < high) + counted(high, noun) for low, high, noun in sizes)

    def describe(self) -> str:
        return f"has a table of {self._shape()} that holds {listed(self.anchors)}"
