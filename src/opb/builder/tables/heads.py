"""The headings of a grid's columns."""

from itertools import groupby

import regex

from opb.builder.chunks import Chunk
from opb.builder.tables.grid import Grid, Line
from opb.builder.tables.model import Cell

Heads = dict[Line, dict[int, Cell]]  # for the last line of each run of headings, the headings by column

_UNIT = regex.compile(r"[(（].*|[A-Z]{0,3}[\p{Sc}%].{0,5}|\D{0,5}000\D?|Rs\.?")
# "(in millions)" over the last column is about the whole table.
_UNIT_NOTE = regex.compile(r"(?i)^[(（].*[)）]$|\b(?:in|en) (?:mill|bill|thous|lakh|lac|crore)|単位|单位")


def find(grid: Grid) -> Heads:
    numbers = grid.number_columns - {0}
    return _over_numbers(grid, numbers) if numbers else _first_row(grid)


def _over_numbers(grid: Grid, numbers: set[int]) -> Heads:
    """Words in columns of numbers are headings. Words in only a few of them end the headings above."""
    heads = {}
    for has_value, grouped in groupby(grid.lines, lambda line: line.has_value):
        run = [] if has_value else list(grouped)
        while run and not numbers & {*run[-1].cells, *run[-1].spanned}:
            run.pop()
        if run:
            found = _headings(grid, run, range(1, len(grid.columns)))
            is_full = len(numbers & found.keys()) > len(numbers) / 2
            heads[run[-1]] = found if is_full and not _may_be_a_row(grid, run[-1], found, numbers) else {}
            if is_full and (rest := _rest_of_headings(grid, run[-1], numbers)):
                heads |= {run[-1]: {}, rest: {}}
    return heads


def _rest_of_headings(grid: Grid, line: Line, numbers: set[int]) -> Line | None:
    """A line such as "1 yr | 5 yrs | Total" has what looks like numbers, but words where numbers belong."""
    below = next((other for other in grid.lines if other.y > line.y and other.has_value), None)
    if below and below.y - line.y <= 2 * line.size and not grid.has_rule(line, below):
        words = (below.cells[number][-1].text for number in numbers & below.cells.keys() - below.values())
        return below if any(not any(map(str.isdigit, text)) for text in words) else None
    return None


def _may_be_a_row(grid: Grid, line: Line, found: dict[int, Cell], numbers: set[int]) -> bool:
    """Words can stand where numbers do: in a list of properties, or as the unit of the numbers above."""
    at = grid.lines.index(line)
    if line.bold or line is grid.lines[-1]:
        return False
    if any(above.has_value for above in grid.lines[:at]) and len({cell.text for cell in found.values()}) == 1:
        return True
    return (
        len(numbers) == 1
        and 0 in line.cells
        and not any(grid.has_rule(line, grid.lines[at + 1], grid.columns[number]) for number in numbers)
    )


def _first_row(grid: Grid) -> Heads:
    """In a table of text, the first full row is headings if it alone is bold, or if it alone has a rule under it."""
    first = next((at for at, band in enumerate(grid.bands) if len(band.filled()) > 1), len(grid.bands))
    body = [line for band in grid.bands[first + 1 :] for line in band.lines]
    if not body or len(head := grid.bands[first].lines) > 4:
        return {}
    chunks = [chunk for line in body for chunk in line.chunks]
    bold = all(line.bold for line in head) and sum(chunk.bold for chunk in chunks) < 0.6 * len(chunks)
    found = _headings(grid, head, range(len(grid.columns)))
    labels = len(found) >= max(2, 0.6 * len(grid.columns)) and all(len(cell.text) < 70 for cell in found.values())
    set_off = grid.has_rule(head[-1], body[0]) and grid.ruled_rows() < 3
    return {head[-1]: found} if labels and (bold or set_off) else {}


def _headings(grid: Grid, run: list[Line], numbers: range) -> dict[int, Cell]:
    return {number: cell for number in numbers if (cell := _heading(grid, run, number))}


def _lines_up(upper: Chunk, lower: list[Chunk]) -> bool:
    left, right = upper.left - lower[0].left, upper.right - lower[-1].right
    return min(abs(left), abs(right), abs(left + right) / 2) < 0.25 * upper.size


def _heading(grid: Grid, run: list[Line], number: int) -> Cell | None:
    """A column's own lines, from the lowest up to a rule, a gap or a heading over several columns."""
    stack: list[list[Chunk]] = []
    top = run[-1]
    for line in reversed(run):
        # A heading that is centred over short numbers may have lines that miss them.
        over = [stray for stray in line.strays if stack and stray.overlaps(stack[0][0].left, stack[0][-1].right)]
        own = line.cells.get(number, over)
        if not own and number not in line.spanned:
            continue
        parted = top.y - line.y > 2 * line.size or grid.has_rule(line, top, grid.columns[number])
        if stack and parted and not _is_unit(stack):
            break
        if number in line.spanned:
            if any(len(chunk.parts()) > 1 and number in grid.columns_under(chunk) for chunk in line.chunks):
                return None  # perhaps the first lines of two headings, run together
            break
        reach = own[0].left - 2 * line.size, own[-1].right + 2 * line.size
        if any(stray.overlaps(*reach) and stray not in own for stray in line.strays):
            return None  # perhaps a part of it
        stack, top = [own, *stack], line
    if len(stack) > 1 and _UNIT_NOTE.search(stack[0][-1].text):
        stack.pop(0)
    elif len(stack) > 1 and len(top.chunks) == 1 and not _lines_up(top.chunks[0], stack[1]):
        return None  # perhaps the table's title
    return Cell(stack) if stack and not (len(stack) < len(run) and _is_unit(stack)) else None


def _is_unit(stack: list[list[Chunk]]) -> bool:
    """Whether it is only the end of a heading, such as $'000 or a note in brackets."""
    return len(stack) == 1 and bool(_UNIT.fullmatch(stack[0][0].text))
