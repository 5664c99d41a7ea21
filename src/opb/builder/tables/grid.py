"""A region's text sorted into lines and columns, and what parts each line from the next."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from opb.builder.chunks import Chunk, lines
from opb.builder.rules import Rules

REACH = 8  # lines above and below a region that may still be its table's


class Cut(IntEnum):
    """What shows that two lines are in different rows."""

    NOTHING = 0
    CONTENT = 1  # numbers do not wrap, nor does a line with room left
    LAYOUT = 2  # a rule, a gap, or the end of bold type


class Column(NamedTuple):
    left: float
    right: float


@dataclass(eq=False)
class Line:
    chunks: list[Chunk]
    cells: dict[int, list[Chunk]] = field(default_factory=dict)  # by column
    spanned: set[int] = field(default_factory=set)  # the columns that a wider chunk lies across
    strays: list[Chunk] = field(default_factory=list)  # between columns

    def __post_init__(self) -> None:
        self.y, self.size = self.chunks[0].y, max(chunk.size for chunk in self.chunks)
        self.has_value = any(chunk.is_value for chunk in self.chunks)
        self.bold = all(chunk.bold for chunk in self.chunks)

    def values(self) -> set[int]:
        return {column for column, chunks in self.cells.items() if chunks[-1].is_value}


class Band(NamedTuple):
    """The lines between two cuts: one row, or several that nothing tells apart."""

    lines: list[Line]
    weaker_cut: Cut

    def filled(self) -> dict[int, list[Line]]:
        numbers = sorted({number for line in self.lines for number in line.cells})
        return {number: [line for line in self.lines if number in line.cells] for number in numbers}


class Grid:
    def __init__(self, region: Sequence[Chunk], page: Sequence[Chunk], rules: Rules) -> None:
        self.rules = rules
        self.left, self.right = min(chunk.left for chunk in region), max(chunk.right for chunk in region)
        top, bottom = min(chunk.y for chunk in region), max(chunk.y for chunk in region)
        around = [Line(line) for line in lines(chunk for chunk in page if chunk.overlaps(self.left, self.right))]
        self.lines = [line for line in around if top - 0.5 * line.size < line.y < bottom + 0.5 * line.size]
        full = [line for line in self.lines if len(line.chunks) > 1]
        numeric = [line for line in full if line.has_value]
        numeric = numeric if len(numeric) >= 0.3 * len(full) else []
        self.columns = _columns(numeric or full)
        if len(self.columns) > 1:
            self._extend(around)
        for line in self.lines:
            self._sort_into_columns(line)
        self.number_columns = {
            number
            for number in range(len(self.columns))
            if (cells := [line.cells[number][-1] for line in numeric if number in line.cells])
            and sum(cell.is_value for cell in cells) >= 0.7 * len(cells)
        }
        self.bands = self._bands() if len(self.columns) > 1 else []

    def columns_under(self, chunk: Chunk) -> list[int]:
        return [number for number, column in enumerate(self.columns) if chunk.overlaps(*column)]

    def has_rule(self, upper: Line, lower: Line, column: Column | None = None) -> bool:
        left, right = column or (self.left, self.right)
        return bool(self.rules.over(left, right, upper.y, lower.y - 0.5 * lower.size))

    def ruled_rows(self) -> int:
        """How many full rows have a rule under them, and a full row under that."""
        rows = [band.lines for band in self.bands if len(band.filled()) > 1]
        return sum(self.has_rule(upper[-1], lower[0]) for upper, lower in pairwise(rows))

    def has_room(self, upper: Line, lower: Line, number: int) -> bool:
        """Whether a column's text stops short on the upper line, and so does not wrap to the lower."""
        left, right = self.columns[number]
        return upper.cells[number][-1].has_room_for(lower.cells[number][0], right - left)

    def _extend(self, around: list[Line]) -> None:
        """Take in the headings above, and the lines above and below that may belong to a wrapped cell."""
        first, last = around.index(self.lines[0]), around.index(self.lines[-1])
        for line in reversed(around[max(0, first - REACH) : first]):
            furthest = 2.8 if line.chunks[-1].left > self.columns[0].right else 1.6
            if self.lines[0].y - line.y > furthest * line.size or self._is_prose(line):
                break
            self.lines.insert(0, line)
        for line in around[last + 1 : last + REACH]:
            above = self.lines[-1]
            if line.y - above.y > 1.6 * line.size or self.has_rule(above, line) or self._is_prose(line):
                break
            self.lines.append(line)

    def _is_prose(self, line: Line) -> bool:
        return any(self.columns_under(chunk)[:2] == [0, 1] and len(self._parts(chunk)) == 1 for chunk in line.chunks)

    def _parts(self, chunk: Chunk) -> list[Chunk]:
        """A chunk across several columns may be a cell for each."""
        under = [[number] for number in self.columns_under(chunk)]
        if len(under) < 2 or [*map(self.columns_under, parts := chunk.parts())] != under:
            return [chunk]
        for part in parts:
            part.sure &= chunk.sure
        return parts

    def _sort_into_columns(self, line: Line) -> None:
        for chunk in (part for whole in line.chunks for part in self._parts(whole)):
            under = self.columns_under(chunk)
            if len(under) == 1:
                line.cells.setdefault(under[0], []).append(chunk)
            elif under:
                line.spanned.update(under)
            else:
                line.strays.append(chunk)

    def _bands(self) -> list[Band]:
        cuts = [Cut.LAYOUT, *self._cuts(), Cut.LAYOUT]
        edges = [at for at, cut in enumerate(cuts) if cut]
        return [Band(self.lines[start:end], min(cuts[start], cuts[end])) for start, end in pairwise(edges)]

    def _cuts(self) -> list[Cut]:
        pairs = list(pairwise(self.lines))
        ruled = [self.has_rule(*pair) for pair in pairs]
        drops = [
            lower.y - upper.y
            for number in range(len(self.columns))
            for upper, lower in pairwise(line for line in self.lines if number in line.cells)
        ]
        tightest = max(min(drops, default=0), self.lines[0].size)
        needs_rule = sum(ruled) >= 3  # where rules part the rows, a gap or a short line is inside a cell
        cuts: list[Cut] = []
        opener = self.lines[0]  # of the row so far
        for (upper, lower), rule in zip(pairs, ruled, strict=True):
            gap = not needs_rule and lower.y - upper.y > 1.3 * tightest and not self._goes_on(upper, lower)
            after_bold = upper.bold and not lower.bold and len(upper.cells.keys() & lower.cells.keys()) > 1
            if rule or gap or after_bold or (not needs_rule and self._hangs(opener, upper, lower)):
                cuts.append(Cut.LAYOUT)
            elif upper.values() & lower.values() or (not needs_rule and self._starts_anew(upper, lower)):
                cuts.append(Cut.CONTENT)
            else:
                cuts.append(Cut.NOTHING)
            opener = lower if cuts[-1] else opener
        return cuts

    def _goes_on(self, upper: Line, lower: Line) -> bool:
        """Whether a sentence in some column runs on to the lower line."""
        return any(
            lower.cells[number][0].text[0].islower() and not self.has_room(upper, lower, number)
            for number in upper.cells.keys() & lower.cells.keys()
            if " " in upper.cells[number][-1].text
        )

    def _hangs(self, opener: Line, upper: Line, lower: Line) -> bool:
        """Whether a label is level with the first lines of its cells, as in the row above, whose text has outrun it."""
        if 0 in upper.cells or upper.has_value or self._goes_on(upper, lower):
            return False
        return all(0 in line.cells and len(line.cells) >= max(2, 0.7 * len(self.columns)) for line in (opener, lower))

    def _starts_anew(self, upper: Line, lower: Line) -> bool:
        shared = upper.cells.keys() & lower.cells.keys()
        if 0 not in shared or len(lower.cells) < max(2, 0.7 * len(self.columns)) or self._goes_on(upper, lower):
            return False
        if self.number_columns and upper.has_value != lower.has_value:
            return False
        return lower.y - upper.y > 1.6 * lower.size or any(self.has_room(upper, lower, number) for number in shared)


def _columns(rows: Sequence[Line]) -> list[Column]:
    """The narrowest chunks mark out the columns. A chunk across two joins them only if few lines have both."""
    columns: list[Column] = []
    for chunk in sorted((chunk for line in rows for chunk in line.chunks), key=lambda chunk: chunk.width):
        under = [column for column in columns if chunk.overlaps(*column)]
        if len(under) > 1:
            left, right = min(under).left, max(under).right
            if sum(sum(other.overlaps(left, right) for other in line.chunks) > 1 for line in rows) > 0.15 * len(rows):
                continue
        lefts, rights = zip((chunk.left, chunk.right), *under, strict=True)
        columns = [*(column for column in columns if column not in under), Column(min(lefts), max(rights))]
    return sorted(columns)
