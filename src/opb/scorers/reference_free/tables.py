"""The tables that a page's lines form, and how much of them an output keeps as tables."""

from typing import NamedTuple

import numpy as np
import regex
from scipy.sparse.csgraph import connected_components

from opb.ocr.pixels import Pixels
from opb.ocr.reading import SHORT, Line
from opb.scorers.reference_free.output import Output
from opb.unit_tests.derive.places import squeezed

LEAST_CELLS, CERTAIN_CELLS = 4, 8
MAX_LINES = 3000  # each is compared with all others
FOUND = 0.6  # the share of cells that a right output has just as they were read, on a poor scan too
IN_CELLS = 0.8  # of those, the share that it has in cells: the finder takes in some text around a table
_AMOUNT = regex.compile(r"[-–−+(△▲]? ?\p{Sc}? ?\d[\d., ]*\d\)? ?([%\p{Sc}]|\p{Han}{1,3})?")
_WORDED = regex.compile(r"\p{Latin}{3}|\p{Latin}\d\d|[\p{L}--\p{Latin}--\p{Greek}]{2}|\p{Greek}{4}", regex.V1)
_OPERATOR = regex.compile(r"[\p{Sm}--[+−±×<>|~]]", regex.V1)


class Fate(NamedTuple):
    """What became of a table. `lost` and `flattened` are shares of it, and add up to 1 at most."""

    lost: float
    flattened: float
    certainty: float  # that it is a table
    cells: int


def fates(lines: list[Line], output: Output) -> list[Fate]:
    # A table poured into one column is as flat as a paragraph.
    grids = [table for table in output.tables if any(cell.columns.start for cell in table)]
    in_grids = " ".join(squeezed(cell.text) for table in grids for cell in table)
    found = []
    for table in find(lines):
        inside = set(map(id, table))
        prose = " ".join(line.letters for line in lines if id(line) not in inside)
        cells = [line.letters for line in table if not line.doubted]
        # A word or a year that the prose has too says nothing of whether the table is there.
        if own := [cell for cell in cells if cell not in prose] or cells:
            there = min(1, _share(own, output.letters) / FOUND)
            written = [cell for cell in own if cell in output.letters]
            flat = 1 - min(1, _share(written, in_grids) / IN_CELLS) if written else 0
            found.append(Fate(1 - there, there * flat, min(1, len(cells) / CERTAIN_CELLS), len(cells)))
    return found


def _share(cells: list[str], text: str) -> float:
    return sum(len(cell) for cell in cells if cell in text) / sum(map(len, cells))


def find(lines: list[Line]) -> list[list[Line]]:
    """Each table's cells: short words and amounts that stand in rows and columns with others.

    Two columns make a table only within a frame, or if one of them holds amounts.
    """
    lines = [line for line in lines[:MAX_LINES] if line.letters]
    if len(lines) < LEAST_CELLS:
        return []
    left, top, right, bottom = np.array([line.box for line in lines], np.float32).T
    height = np.median(bottom - top)
    down, across = (top + bottom) / 2, (left + right) / 2
    apart = np.abs(down - down[:, None])
    same_row = apart < height / 3
    aligned = np.any([np.abs(edge - edge[:, None]) < height / 2 for edge in (left, across, right)], axis=0)
    same_column = aligned & (apart < 6 * height)

    def in_row(among: Pixels) -> Pixels:
        return np.asarray((same_row & among).sum(axis=1))

    def in_column(among: Pixels) -> Pixels:
        return np.asarray((same_column & among).sum(axis=1))

    amount = np.array([bool(_AMOUNT.fullmatch(line.text)) for line in lines])
    worded = np.array([bool(_WORDED.search(line.text)) and not _OPERATOR.search(line.text) for line in lines])
    short, framed = np.array([(len(line.text) < SHORT, line.framed) for line in lines]).T
    cells = short & (framed | (same_row.sum(axis=1) >= 3))
    for _ in range(3):
        cells &= (in_row(cells) >= 2) & (in_column(cells) >= 3 - framed)
    labels = same_row & worded & (right < left[:, None])
    amounts = amount & labels.any(axis=1)
    amounts &= (in_column(amounts) >= 3) | ((in_column(amounts) >= 2) & ((in_row(amounts) >= 2) | framed))
    cells |= amounts | (labels[amounts].any(axis=0) & short)

    _, table_of = connected_components((same_row | same_column) & cells & cells[:, None], directed=False)
    coded = np.array([bool(regex.search(r"\d{3}", line.text)) for line in lines])
    plain = cells & (amount | worded | coded)  # the pieces of a formula stand in rows and columns too
    tables = [
        [lines[n] for n in np.flatnonzero(plain & (table_of == table))]
        for table in np.unique(table_of[plain])
        if np.mean(plain[table_of == table]) > 0.4
    ]
    tables = [table for table in tables if len(table) >= LEAST_CELLS and not _is_pictured(table)]
    return [table for table in tables if _is_spaced_as_a_table(table, lines)]


def _is_spaced_as_a_table(table: list[Line], lines: list[Line]) -> bool:
    """Running text that was read in pieces fills its room, and the boxes of a diagram stand far apart."""
    own, boxes = (np.array([line.box for line in some]).round().astype(int) for some in (table, lines))
    corner = own[:, :2].min(axis=0)
    written = np.zeros((own[:, 2:].max(axis=0) - corner + 1)[::-1], bool)
    for left, top, right, bottom in (boxes - np.tile(corner, 2)).clip(0):
        written[top:bottom, left:right] = True
    has_amounts = 3 * sum(bool(_AMOUNT.fullmatch(line.text)) for line in table) > len(table)
    return bool((has_amounts or written.mean() < 0.8) and written.any(axis=1).mean() > 0.6)


def _is_pictured(table: list[Line]) -> bool:
    """Whether it is part of a screenshot or a chart. A shaded table looks like one, but has many unlike amounts."""
    amounts = {line.text for line in table if _AMOUNT.fullmatch(line.text) and len(line.letters.strip("0")) > 1}
    return 2 * sum(line.in_picture for line in table) >= len(table) and len(amounts) < max(12, len(table) / 3)
