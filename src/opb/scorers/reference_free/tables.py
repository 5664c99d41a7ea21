"""The tables that a page's lines form, and how much of them an output keeps as tables."""

from typing import NamedTuple

import numpy as np
import regex
from scipy.sparse.csgraph import connected_components

from opb.ocr.pixels import Pixels
from opb.ocr.reading import SHORT, Line
from opb.scorers.reference_free.output import Output
from opb.unit_tests.derive.places import squeezed

LEAST_CELLS, CERTAIN_CELLS = 4, 12
MAX_LINES = 3000  # each is compared with all others
FOUND = 0.6  # the share of cells that a right output has just as they were read, on a poor scan too
IN_CELLS = 0.8  # of those, the share that it has in cells: the finder takes in some text around a table
_NUMBER = regex.compile(r"[-–−+(]?\p{Sc}? ?\d[\d., ]*\)? ?[%\p{Sc}]?")


class Fate(NamedTuple):
    """What became of a table. `lost` and `flattened` are shares of it, and add up to 1 at most."""

    lost: float
    flattened: float
    certainty: float  # that it is a table
    letters: int


def fates(lines: list[Line], output: Output) -> list[Fate]:
    # A table poured into one column is as flat as a paragraph, and so is one whose rows are each one cell.
    grids = [table for table in output.tables if any(cell.columns.start for cell in table)]
    in_grids = " ".join(squeezed(cell.text) for table in grids for cell in table)
    found = []
    for table in find(lines):
        cells = [line.letters for line in table if len(line.letters) > 1 and not line.doubted]
        if size := sum(map(len, cells)):
            # A word or a year that the prose has too says nothing of whether the table is there.
            prose = " ".join(line.letters for line in lines if line not in table)
            own = [cell for cell in cells if cell not in prose] or cells
            there = min(1, _share(own, output.letters) / FOUND)
            written = [cell for cell in own if cell in output.letters]
            flat = 1 - min(1, _share(written, in_grids) / IN_CELLS) if written else 0
            found.append(Fate(1 - there, there * flat, min(1, len(table) / CERTAIN_CELLS), size))
    return found


def _share(cells: list[str], text: str) -> float:
    return sum(len(cell) for cell in cells if cell in text) / sum(map(len, cells))


def find(lines: list[Line]) -> list[list[Line]]:
    """Each table's cells: short lines that stand in rows and columns with others.

    Two columns make a table only within a frame, or if one of them is of numbers, row upon row.
    """
    lines = [line for line in lines[:MAX_LINES] if line.letters and not line.in_picture]
    if len(lines) < LEAST_CELLS:
        return []
    left, top, right, bottom = np.array([line.box for line in lines], np.float32).T
    height = np.median(bottom - top)
    down, across = (top + bottom) / 2, (left + right) / 2
    apart = np.abs(down - down[:, None])
    same_row = apart < height / 3
    aligned = np.any([np.abs(edge - edge[:, None]) < height / 2 for edge in (left, across, right)], axis=0)
    same_column = aligned & (apart < 6 * height)

    framed = np.array([line.framed for line in lines])
    cells: Pixels = np.array([len(line.text) < SHORT for line in lines]) & (framed | (same_row.sum(axis=1) >= 3))
    for _ in range(3):
        cells = cells & ((same_row & cells).sum(axis=1) >= 2) & ((same_column & cells).sum(axis=1) >= 3)
    labelled = (same_row & (right < left[:, None]) & [not _NUMBER.fullmatch(line.text) for line in lines]).any(axis=1)
    amounts = labelled & [bool(_NUMBER.fullmatch(line.text)) and len(line.letters) > 2 for line in lines]
    cells |= amounts & ((same_column & amounts).sum(axis=1) >= 3)

    _, table_of = connected_components((same_row | same_column) & cells & cells[:, None], directed=False)
    tables = [[lines[n] for n in np.flatnonzero(cells & (table_of == table))] for table in np.unique(table_of[cells])]
    return [table for table in tables if len(table) >= LEAST_CELLS]
