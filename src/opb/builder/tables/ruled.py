"""Tables whose cells are boxed in by rules. The outer rules at the sides may be missing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from opb.builder.chunks import Chunk, lines
from opb.builder.rules import Rules
from opb.builder.tables.model import Cell, Table, connected
from opb.unit_tests.derive.evidence import UNSPACED

SLACK = 4  # points between two edges that count as one, as those of a thick or double rule do
MAX_LINES = 5  # of a cell that is tested
_GROUPED_NUMBER = regex.compile(r"\D?\d{1,3}(?:,\d{3})+(?:\.\d+)?\D?")


class Frame(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def same_row(self, other: "Frame") -> bool:
        return abs(self.top - other.top) < SLACK and abs(self.bottom - other.bottom) < SLACK

    def same_column(self, other: "Frame") -> bool:
        return abs(self.left - other.left) < SLACK and abs(self.right - other.right) < SLACK


def find(chunks: Sequence[Chunk], rules: Rules) -> list[Table]:
    if not len(rules.down) or not len(rules.across):
        return []
    held = defaultdict(list)
    for chunk in chunks:
        if frame := _frame(chunk, rules):
            held[frame].append(chunk)
    cells = {frame: Cell(lines(inside)) for frame, inside in held.items()}
    x, y = np.array([(chunk.middle, chunk.y - 0.3 * chunk.size) for chunk in chunks]).T
    for (left, top, right, bottom), cell in cells.items():  # a highlight's edges can hide the frame from a line
        cell.sure &= int(np.count_nonzero((left < x) & (x < right) & (top < y) & (y < bottom))) == len(cell.chunks)
    groups = connected(_touching(list(cells), rules))
    tables = (_table({frame: cells[frame] for frame in sorted(group, key=_reading_order)}) for group in groups)
    return [table for table in tables if table]


def _reading_order(frame: Frame) -> tuple[float, float]:
    return frame.top, frame.left


def _frame(chunk: Chunk, rules: Rules) -> Frame | None:
    """The rules around a chunk. An underline reaches no wall, and so is passed over."""
    y = chunk.y - 0.3 * chunk.size
    walls = rules.down[(rules.down[:, 1] < y - 0.3 * chunk.size) & (rules.down[:, 2] > chunk.y)]
    before, after = walls[walls[:, 0] < chunk.middle][-1:], walls[walls[:, 0] > chunk.middle][:1]
    left, right = before[0, 0] if len(before) else -np.inf, after[0, 0] if len(after) else np.inf
    if left > chunk.left + SLACK or right < chunk.right - SLACK:
        return None
    heights, starts, ends = rules.across.T
    covering = (starts < chunk.left + SLACK) & (ends > chunk.right - SLACK)
    to_left, to_right = (starts < left + SLACK), (ends > right - SLACK)
    reaching = covering & (to_left & to_right if right - left < np.inf else to_left | to_right)
    above, below = rules.across[reaching & (heights < y)], rules.across[reaching & (heights > y)]
    if not len(above) or not len(below):
        return None
    top, bottom = above[-1], below[0]
    if right - left == np.inf and max(abs(top[1:] - bottom[1:])[[left == -np.inf, right == np.inf]]) > SLACK:
        return None
    if any(start > top[0] + SLACK or end < bottom[0] - SLACK for _, start, end in (*before, *after)):
        return None
    return Frame(max(left, top[1]), top[0], min(right, top[2]), bottom[0])


def _touching(frames: list[Frame], rules: Rules) -> Iterator[tuple[Frame, Frame]]:
    """Pairs of frames of one table: they touch, or one rule runs along both, past blank cells."""
    left, top, right, bottom = np.array(frames).reshape(-1, 4).T
    for number, frame in enumerate(frames):
        near = (left < frame.right + SLACK) & (right > frame.left - SLACK)
        near &= (top < frame.bottom + SLACK) & (bottom > frame.top - SLACK)
        yield from ((frame, frames[other]) for other in np.flatnonzero(near[:number]))
    for x, start, end in rules.down:
        along = np.flatnonzero((abs(left - x) < 1) & (top > start - SLACK) & (bottom < end + SLACK))
        yield from ((frames[one], frames[other]) for one, other in pairwise(along))


def _table(cells: dict[Frame, Cell]) -> Table | None:
    rows: defaultdict[Frame, list[Frame]] = defaultdict(list)
    columns: defaultdict[Frame, list[Frame]] = defaultdict(list)
    for frame in cells:
        rows[next((first for first in rows if first.same_row(frame)), frame)].append(frame)
        columns[next((first for first in columns if first.same_column(frame)), frame)].append(frame)
    if sum(len(row) > 1 for row in rows.values()) < 2 or sum(len(column) > 1 for column in columns.values()) < 2:
        return None
    # Rules may stand only between groups of rows or of columns. Such a table is left to be read by its alignment.
    stacked = {frame for row in rows.values() if _holds_rows({one: cells[one] for one in row}) for frame in row}
    crowded = {frame for frame, cell in cells.items() if _has_columns(cell) or frame in stacked}
    chunks = [chunk for cell in cells.values() for chunk in cell.chunks]
    lost = [chunk for frame in crowded for chunk in cells[frame].chunks]
    numbers = sum(chunk.is_number for chunk in chunks)
    if sum(chunk.is_number for chunk in lost) > max(3, 0.4 * numbers) or sum(
        chunk.width < 12 * chunk.size for chunk in lost
    ) > 0.6 * len(chunks):
        return None
    head = _head(cells)
    for frame, cell in cells.items():
        cell.sure &= (
            frame not in crowded and len(cell.lines) <= MAX_LINES and (frame in head or _is_one_text(cell, frame))
        )
    # Markdown has no cell that spans others, and may write it as a cell and blanks.
    tall = {frame for frame in cells if any(frame.top + SLACK < row.top < frame.bottom - SLACK for row in rows)}
    wide = {frame for frame in cells if any(frame.left + SLACK < one.left < frame.right - SLACK for one in columns)}
    for row in rows.values():
        for one, other in pairwise(sorted(row)):
            if abs(other.left - one.right) < SLACK and one not in wide:
                cells[other].link("left", cells[one])
    for column in columns.values():
        for one, other in pairwise(column):
            if abs(other.top - one.bottom) < SLACK and one not in head and one not in tall:
                cells[other].link("up", cells[one])
        headings = [frame for frame in column if frame in head]
        for frame in column[len(headings) :] if headings else ():
            cells[frame].heading = cells[headings[-1]]
    # How a head of several rows is laid out is a matter of taste, so its cells are tested only as headings.
    body = [cell for frame, cell in cells.items() if frame not in head]
    tested = any(cell.sure and other and other.sure for cell in body for other in (cell.heading, *cell.sides.values()))
    return Table(chunks, body if tested else list(cells.values()))


def _holds_rows(row: dict[Frame, Cell]) -> bool:
    """Whether several rows stand between two rules."""
    if any(sum(line[-1].is_value for line in cell.lines) > 1 and not _is_one_number(cell) for cell in row.values()):
        return True
    tall = len(row) > 1 and all(len(cell.lines) > 2 for cell in row.values())
    return tall and not all(_is_one_text(cell, frame) for frame, cell in row.items())


def _is_one_number(cell: Cell) -> bool:
    """Whether it is a number that is too long for its cell, and wraps."""
    return bool(_GROUPED_NUMBER.fullmatch(cell.text.replace(" ", "")))


def _has_columns(cell: Cell) -> bool:
    """Whether a line has a gap that is not the spreading of a few characters over the cell."""
    return any(
        not (UNSPACED.match(one.text[-1]) or UNSPACED.match(other.text)) or one.is_value or other.is_value
        for line in cell.lines
        for one, other in pairwise(line)
    )


def _is_one_text(cell: Cell, frame: Frame) -> bool:
    """Whether a cell's lines are one text that wraps, and not several rows with no rule between them."""
    if len(cell.lines) > 2 and not any(line[0].continues() for line in cell.lines[1:]):
        return False
    if len(cell.lines) > 1 and _is_one_number(cell):
        return False  # a right reading may have a space in it, or none
    return not any(
        line[-1].has_room_for(following[0], frame.right - line[-1].left - 2 * line[-1].size) or line[-1].is_value
        for line, following in pairwise(cell.lines)
    )


def _head(cells: dict[Frame, Cell]) -> set[Frame]:
    """The cells of the rows of headings: those above the first number, or else a first row that stands out."""
    # A title over the whole table is not yet the row of headings.
    top = next((frame.top for frame, following in pairwise(cells) if following.top - frame.top < SLACK), 0)
    first = [frame for frame in cells if abs(frame.top - top) < SLACK] or list(cells)[:1]
    end = max(frame.bottom for frame in first)
    while narrower := [frame for frame in cells if abs(frame.top - end) < SLACK and _is_under_span(frame, first)]:
        if any(cells[frame].is_value for frame in narrower):
            break
        first, end = narrower, max(frame.bottom for frame in narrower)
    head = {frame for frame in cells if frame.bottom < end + SLACK}
    body = [frame for frame in cells if frame not in head]
    bold = [cells[frame].chunks[0].bold for frame in sorted(head)]
    if not body or any(cells[frame].is_value for frame in head) or bold == [True, False]:  # a name and its value
        return set()
    under = ([cells[frame].is_value for frame in body if frame.same_column(heading)] for heading in head)
    over_numbers = any(sum(values) > 0.7 * len(values) for values in under)
    return head if over_numbers or _stands_out(head, body, cells) else set()


def _is_under_span(frame: Frame, row: list[Frame]) -> bool:
    return any(
        over.left - SLACK < frame.left and frame.right < over.right + SLACK and not over.same_column(frame)
        for over in row
    )


def _stands_out(head: set[Frame], body: list[Frame], cells: dict[Frame, Cell]) -> bool:
    """Whether the first row is bold or centred where the others are not, or is short labels over many columns."""

    def share(frames: Sequence[Frame] | set[Frame], centred: bool) -> float:
        firsts = [(cells[frame].chunks[0], (frame.left + frame.right) / 2) for frame in frames]
        return sum(abs(chunk.middle - x) < chunk.size / 2 if centred else chunk.bold for chunk, x in firsts) / len(
            firsts
        )

    short = len(head) >= 3 and all(len(cells[frame].text) < 30 for frame in head) and len(body) >= 2 * len(head)
    return short or any(share(head, centred) == 1 and share(body, centred) < 0.7 for centred in (False, True))
