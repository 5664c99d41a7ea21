"""Tables known by how their text lines up, with rules between some rows or with none."""

from collections.abc import Sequence
from itertools import pairwise, takewhile
from statistics import median
from typing import NamedTuple

import regex

from opb.builder.chunks import Chunk
from opb.builder.rules import Rules
from opb.builder.tables import heads, regions
from opb.builder.tables.grid import REACH, Band, Cut, Grid, Line
from opb.builder.tables.heads import Heads
from opb.builder.tables.model import Cell, Table

_PAGES = regex.compile(r"\d{1,4}(?:(?:, |[-–])\d{1,4})*")
_REFERENCE = regex.compile(r"[(\[]\d{1,2}(\.\d+)?[a-z]?[)\]]|\d+(\.\d+){2,}\.?")  # to an equation or a section


class Row(NamedTuple):
    lines: list[Line]
    cells: dict[int, Cell]


def find(chunks: Sequence[Chunk], rules: Rules) -> list[Table]:
    free = regions.without_marks(chunks)
    tables: list[Table] = []
    taken: set[Chunk] = set()
    for region in sorted(regions.find(free, rules), key=len, reverse=True):
        if len(taken.intersection(region)) > len(region) / 2:
            continue
        grid = Grid(region, [chunk for chunk in free if chunk not in taken], rules)
        if grid.bands and _is_table(grid, any((found := heads.find(grid)).values())):
            tables.append(_table(grid, found))
            taken.update(tables[-1].chunks)
    return tables


def _is_table(grid: Grid, headed: bool) -> bool:
    """Much else lines up: lists, indexes, formulas, listings. The fewer its rows, the more signs a table needs."""
    first, last = grid.lines[0], grid.lines[-1]
    rules = len(grid.rules.over(grid.left, grid.right, first.y - 2.5 * first.size, last.y + 2 * last.size))
    chunks = [chunk for line in grid.lines for chunk in line.chunks]
    if not rules and sum(not all(word.plain for word in chunk.words) for chunk in chunks) > 0.2 * len(chunks):
        return False
    if rules < 3 and sum(chunk.words[0].style.typewriter for chunk in chunks) > 0.7 * len(chunks):
        return False
    if _holds_data(grid, headed, bool(rules)):
        return True
    rows = sum(len(band.filled()) > 1 for band in grid.bands)
    if rules >= 2:
        return rows >= 3 and (headed or (not grid.number_columns and grid.ruled_rows() >= 3))
    # The authors of a paper stand in columns under bold names, but centred.
    starts = [line.cells[0][0].left for line in grid.lines if 0 in line.cells]
    is_flush = sum(start < grid.columns[0].left + 1 for start in starts) > len(starts) / 2
    return headed and rows >= 4 and len(grid.columns) >= 3 and (is_flush or rules > 0)


def _holds_data(grid: Grid, headed: bool, ruled: bool) -> bool:
    values = {
        number: [line.cells[number][-1].text for line in grid.lines if number in line.values()]
        for number in grid.number_columns
    }
    data = {number for number, texts in values.items() if _is_data(texts, alone=len(values.keys() - {0}) <= 1)}
    rows = sum(len(line.cells) > 1 and bool(line.values() & data) for line in grid.lines)
    if not data - {0} or rows < 0.3 * len(grid.lines) - headed * REACH:
        return False
    if headed:
        is_axis = rows == 1 and 0 in grid.number_columns  # of a chart, as with months over years
        return rows >= 3 - ruled - (len(data) > 1) and len(grid.columns) + rows > 3 and not is_axis
    side_by_side = any(number + 1 in data for number in data)
    is_index = not ruled and all(_PAGES.fullmatch(text) for number in data for text in values[number])
    return rows >= 3 and (side_by_side or (rows >= 0.5 * len(grid.lines) and not is_index))


def _is_data(texts: list[str], alone: bool) -> bool:
    """Whether a column is more than the numbers of lines, pages or equations, or the scale of a chart."""
    texts = [text for text in texts if any(map(str.isdigit, text))]
    if all(map(_REFERENCE.fullmatch, texts)):
        return False
    try:
        values = [float(regex.sub(r"[,%\p{Sc}]", "", text).replace("−", "-")) for text in texts]
    except ValueError:
        return True
    steps = [after - before for before, after in pairwise(values)]
    are_pages = alone and all(map(str.isdigit, texts)) and sum(step < 0 for step in steps) <= len(steps) / 10
    is_scale = any(steps) and len({round(step, 6) for step in steps}) <= 1 + len(steps) // 5
    return len(steps) < 2 or not (are_pages or is_scale)


def _table(grid: Grid, found: Heads) -> Table:
    in_head = {chunk for head in found.values() for cell in head.values() for chunk in cell.chunks}
    usual_drop = median(lower.y - upper.y for upper, lower in pairwise(grid.lines))
    rows = [row for band in grid.bands for row in _rows(grid, band)]
    for upper, lower in pairwise(rows):
        _doubt_what_may_be_one_row(grid, upper, lower)
    _doubt_the_ends(grid, rows)
    headings: dict[int, Cell] = {}
    for above, row in zip([None, *rows], rows, strict=False):
        if any(line in found or in_head.intersection(line.chunks) for line in row.lines):
            headings = next((found[line] for line in reversed(row.lines) if line in found), headings)
            row.cells.clear()
        first = row.lines[0]
        # Under a blank line, a right reading may have a blank row.
        near = above and first.y - above.lines[-1].y < max(1.7 * first.size, 1.3 * usual_drop)
        for number, cell in row.cells.items():
            cell.heading = headings.get(number) if cell.is_value or number not in grid.number_columns else None
            if above and near and number in above.cells and above.cells[number].is_value == cell.is_value:
                cell.link("up", above.cells[number])
            if number - 1 in row.cells and _are_neighbours(grid, number, row.cells[number - 1], cell):
                cell.link("left", row.cells[number - 1])
    chunks = [chunk for line in grid.lines for chunk in line.chunks]
    return Table(chunks, [cell for row in rows for cell in row.cells.values()])


def _rows(grid: Grid, band: Band) -> list[Row]:
    """Where a band's rows are not certain, each line is one, with only its numbers."""
    if len(band.lines) == 1 or _wraps(grid, band):
        cells = {number: Cell([line.cells[number] for line in lines]) for number, lines in band.filled().items()}
        rows = [Row(band.lines, cells)]
    else:
        rows = [Row([line], {at: Cell([line.cells[at]]) for at in sorted(line.values())}) for line in band.lines]
    for row in rows:
        for number, cell in row.cells.items():
            cell.sure &= len(cell.chunks) == len(cell.lines) and not any(number in line.spanned for line in row.lines)
    return rows


def _wraps(grid: Grid, band: Band) -> bool:
    """Whether several lines are one row of cells that wrap."""
    filled = band.filled()
    return (
        band.weaker_cut == Cut.LAYOUT
        and len(filled) > 1
        and not any(line.spanned for line in band.lines)
        and min(map(len, filled.values())) < len(band.lines)
        and not any(
            grid.has_room(upper, lower, number) or number in upper.values() | lower.values()
            for number, lines in filled.items()
            for upper, lower in pairwise(lines)
        )
    )


def _doubt_what_may_be_one_row(grid: Grid, upper: Row, lower: Row) -> None:
    above, below = upper.lines[-1], lower.lines[0]
    doubted: list[Cell | None] = []
    # Beside a line without numbers, only a rule or room left over shows that a label has not wrapped.
    if grid.number_columns and not all(any(line.has_value for line in row.lines) for row in (upper, lower)):
        for number in (above.cells.keys() & below.cells.keys()) - above.values() - below.values():
            if not grid.has_room(above, below, number) and not grid.has_rule(above, below):
                doubted += [upper.cells.get(number), lower.cells.get(number)]
    # Words on a line with no label may go on from the cells above, unless it is a whole row of a group.
    is_whole = len(below.cells) == len(grid.columns) - 1 and len(above.values() & below.values()) > 1
    if 0 not in below.cells and below.cells.keys() - below.values() and not (is_whole or grid.has_rule(above, below)):
        doubted += [
            row.cells.get(number) for row in (upper, lower) for number in above.cells.keys() & below.cells.keys()
        ]
    # A row of numbers in brackets may be the first or second lines of taller cells.
    bracketed = [sum(cell.text[0] in "([" for cell in row.cells.values()) for row in (upper, lower)]
    if (0 not in below.cells and max(bracketed) > len(lower.cells) / 2) or bracketed[1] >= 3 + bracketed[0]:
        doubted += [*upper.cells.values(), *lower.cells.values()]
    for cell in filter(None, doubted):
        cell.sure = False


def _doubt_the_ends(grid: Grid, rows: list[Row]) -> None:
    """What stands above the first number may be a caption. A last row of text may go on, unless a rule ends it."""
    last = grid.lines[-1]
    if grid.number_columns:
        doubted = list(takewhile(lambda row: not any(line.has_value for line in row.lines), rows))
    else:
        doubted = [] if grid.rules.over(grid.left, grid.right, last.y, last.y + 3 * last.size) else rows[-1:]
    for row in doubted:
        row.cells.clear()


def _are_neighbours(grid: Grid, number: int, left: Cell, cell: Cell) -> bool:
    """Not if a column that is blank here stands between them, nor if they may be in two tables side by side."""
    start, end = grid.columns[number - 1].right, grid.columns[number].left
    first, last = grid.lines[0], grid.lines[-1]
    top = (cell.heading.chunks[0].y if cell.heading else first.y) - first.size
    if any(start <= stray.middle <= end for line in grid.lines if line.y > top for stray in line.strays):
        return False
    if not cell.is_value and regions.across_a_border(left.chunks[-1], cell.chunks[0], grid.rules):
        return False
    y = cell.chunks[0].y - 0.3 * first.size
    is_ruled = grid.rules.stands_between(grid.columns[0].right, grid.columns[-1].left, y)
    if is_ruled and not left.is_value and not grid.rules.stands_between(start, end, y):
        return False  # both may be in one ruled cell
    if cell.is_value or number == 1 or not left.is_value:
        return True
    return bool(grid.rules.over(start, end, first.y - 2 * first.size, last.y + 2 * last.size))
