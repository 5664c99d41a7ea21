"""Tables known by how their text lines up, with rules between some rows or with none."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import groupby, pairwise
from statistics import median

import regex

from opb.builder.chunks import Chunk, lines
from opb.builder.rules import Rules
from opb.builder.tables import regions
from opb.builder.tables.model import Cell, Table

HEAD_LINES = 8
_PAGES = regex.compile(r"\d{1,4}(?:(?:, |[-–])\d{1,4})*")
_UNIT_NOTE = regex.compile(
    r"(?i)^[(（].*[)）]$|\b(?:in|en) (?:mill|bill|thous|lakh|lac|crore)|単位|单位"
)  # over a table, not in it


class Cut(IntEnum):
    """What shows that two lines are in different rows."""

    NOTHING = 0
    CONTENT = 1  # numbers do not wrap, nor does a line with room left
    GAP = 2
    RULE = 3


@dataclass(eq=False)
class Column:
    left: float
    right: float
    of_numbers: bool = False


@dataclass(eq=False)
class Line:
    chunks: list[Chunk]
    cells: dict[int, list[Chunk]] = field(default_factory=dict)  # by column
    spanned: set[int] = field(default_factory=set)  # the columns that a wider chunk lies across

    def __post_init__(self) -> None:
        self.y, self.size = self.chunks[0].y, max(chunk.size for chunk in self.chunks)
        self.has_value = any(chunk.is_value for chunk in self.chunks)

    def values(self) -> set[int]:
        return {column for column, chunks in self.cells.items() if chunks[-1].is_value}


def find(chunks: Sequence[Chunk], rules: Rules) -> list[Table]:
    chunks = regions.without_marks(chunks)
    tables: list[Table] = []
    taken: set[Chunk] = set()
    for region in sorted(regions.find(chunks, rules), key=len, reverse=True):
        if len(taken.intersection(region)) > len(region) / 2:
            continue
        grid = Grid(region, [chunk for chunk in chunks if chunk not in taken], rules)
        if grid.is_table():
            tables.append(grid.table())
            taken.update(tables[-1].chunks)
    return tables


class Grid:
    """A region's lines and columns."""

    def __init__(self, region: Sequence[Chunk], page: Sequence[Chunk], rules: Rules) -> None:
        self.rules = rules
        self.left, self.right = min(chunk.left for chunk in region), max(chunk.right for chunk in region)
        top, bottom = min(chunk.y for chunk in region), max(chunk.y for chunk in region)
        around = [Line(line) for line in lines(chunk for chunk in page if chunk.overlaps(self.left, self.right))]
        self.lines = [line for line in around if top - 0.5 * line.size < line.y < bottom + 0.5 * line.size]
        full = [line for line in self.lines if len(line.chunks) > 1]
        numeric = [line for line in full if line.has_value]
        self.is_numeric = len(numeric) >= 0.3 * len(full)
        self.columns = _columns(numeric if self.is_numeric else full)
        if len(self.columns) < 2:
            return
        self._extend(around)
        self.strays = [chunk for line in self.lines for chunk in self._sort_into_columns(line)]
        for number, column in enumerate(self.columns):
            cells = [line.cells[number] for line in numeric if number in line.cells]
            column.of_numbers = bool(cells) and sum(cell[-1].is_value for cell in cells) >= 0.7 * len(cells)
            column.of_numbers &= self.is_numeric
        self.cuts = self._cuts()

    def _extend(self, around: list[Line]) -> None:
        """Take in the headings above, and the lines above and below that may belong to a wrapped cell."""
        first, last = around.index(self.lines[0]), around.index(self.lines[-1])
        for line in reversed(around[max(0, first - HEAD_LINES) : first]):
            drop = (self.lines[0].y - line.y) / line.size
            if self._is_prose(line) or drop > (2.8 if line.chunks[-1].left > self.columns[0].right else 1.6):
                break
            self.lines.insert(0, line)
        for line in around[last + 1 : last + HEAD_LINES]:
            if (
                line.y - self.lines[-1].y > 1.6 * line.size
                or self._rule_between(self.lines[-1], line)
                or self._is_prose(line)
            ):
                break
            self.lines.append(line)

    def _is_prose(self, line: Line) -> bool:
        return any(self._hit(chunk)[:2] == [0, 1] and len(self._parts(chunk)) == 1 for chunk in line.chunks)

    def _sort_into_columns(self, line: Line) -> list[Chunk]:
        """Return the chunks that are in no column."""
        strays = []
        for chunk in (part for whole in line.chunks for part in self._parts(whole)):
            hit = self._hit(chunk)
            if len(hit) == 1:
                line.cells.setdefault(hit[0], []).append(chunk)
            elif hit:
                line.spanned.update(hit)
            else:
                strays.append(chunk)
        return strays

    def _hit(self, chunk: Chunk) -> list[int]:
        return [at for at, column in enumerate(self.columns) if chunk.overlaps(column.left, column.right)]

    def _parts(self, chunk: Chunk) -> list[Chunk]:
        """A chunk across several columns may be a cell for each."""
        if len(hit := self._hit(chunk)) < 2 or [*map(self._hit, parts := chunk.parts())] != [[at] for at in hit]:
            return [chunk]
        for part in parts:
            part.sure &= chunk.sure
        return parts

    def _rule_between(self, upper: Line, lower: Line, column: Column | None = None) -> bool:
        left, right = (column.left, column.right) if column else (self.left, self.right)
        return bool(self.rules.over(left, right, upper.y, lower.y - 0.5 * lower.size))

    def _cuts(self) -> list[Cut]:
        """One for each two lines."""
        pairs = list(pairwise(self.lines))
        ruled = [self._rule_between(*pair) for pair in pairs]
        drops = [
            lower.y - upper.y
            for number in range(len(self.columns))
            for upper, lower in pairwise(line for line in self.lines if number in line.cells)
        ]
        tight = max(min(drops, default=0), self.lines[0].size)
        every_row_ruled = sum(ruled) >= 3
        cuts = []
        for (upper, lower), rule in zip(pairs, ruled, strict=True):
            if rule:
                cuts.append(Cut.RULE)
            elif lower.y - upper.y > 1.3 * tight and not self._goes_on(upper, lower) and not every_row_ruled:
                cuts.append(Cut.GAP)
            elif upper.values() & lower.values() or (not every_row_ruled and self._starts_anew(upper, lower)):
                cuts.append(Cut.CONTENT)
            else:
                cuts.append(Cut.NOTHING)
        return cuts

    def _has_room(self, upper: Line, lower: Line, number: int) -> bool:
        last, column = upper.cells[number][-1], self.columns[number]
        return last.has_room_for(lower.cells[number][0], column.right - column.left)

    def _goes_on(self, upper: Line, lower: Line) -> bool:
        return any(
            lower.cells[number][0].text[0].islower() and " " in upper.cells[number][-1].text
            and not self._has_room(upper, lower, number)
            for number in upper.cells.keys() & lower.cells.keys()
        )  # fmt: skip

    def _starts_anew(self, upper: Line, lower: Line) -> bool:
        shared = upper.cells.keys() & lower.cells.keys()
        if 0 not in shared or len(lower.cells) < max(2, len(self.columns) - 1) or self._goes_on(upper, lower):
            return False
        if upper.has_value != lower.has_value and any(column.of_numbers for column in self.columns):
            return False
        return lower.y - upper.y > 1.6 * lower.size or any(self._has_room(upper, lower, number) for number in shared)

    def _bands(self) -> list[tuple[list[Line], Cut]]:
        """The lines between cuts, each with the weaker of its two cuts."""
        edges = [0, *(at for at, cut in enumerate(self.cuts, 1) if cut), len(self.lines)]
        cuts = [Cut.GAP, *self.cuts, Cut.GAP]
        return [(self.lines[start:end], min(cuts[start], cuts[end])) for start, end in pairwise(edges)]

    def is_table(self) -> bool:
        if len(self.columns) < 2:
            return False
        chunks = [chunk for line in self.lines for chunk in line.chunks]
        size = chunks[0].size
        rules = self.rules.over(self.left, self.right, self.lines[0].y - 2.5 * size, self.lines[-1].y + 2 * size)
        if not rules and sum(any(word.style.math for word in chunk.words) for chunk in chunks) > 0.2 * len(chunks):
            return False
        if len(rules) < 3 and sum(chunk.words[0].style.typewriter for chunk in chunks) > 0.7 * len(chunks):
            return False  # a listing
        data = [number for number, column in enumerate(self.columns) if column.of_numbers and self._is_data(number)]
        rows = sum(len(line.cells) > 1 and bool(line.values().intersection(data)) for line in self.lines)
        headed = any(self._heads().values())
        if data and rows >= 0.3 * len(self.lines) - headed * HEAD_LINES:
            if len(data) > 1 and (rows >= 3 or (headed and (rows >= 2 or rules))):
                return True
            if (
                data != [0]
                and rows >= (2 if rules and headed else 3)
                and (headed or self._is_list_of_amounts(data[0], bool(rules)))
            ):
                return True
        rows = sum(len({number for line in band for number in line.cells}) > 1 for band, _ in self._bands())
        if len(rules) >= 3:
            return rows >= 3 and headed and all(not line.spanned for line in self.lines[:1])
        return headed and len(self.columns) >= 3 and rows >= 4

    def _is_data(self, number: int) -> bool:
        """Whether a column is more than the numbers of lines, pages or equations, or the scale of a chart."""
        texts = [line.cells[number][-1].text for line in self.lines if number in line.values()]
        texts = [text for text in texts if any(map(str.isdigit, text))]
        if all(regex.fullmatch(r"[(\[]\d{1,2}(\.\d+)?[a-z]?[)\]]|\d+(\.\d+){2,}\.?", text) for text in texts):
            return False
        try:
            values = [float(regex.sub(r"[,%\p{Sc}]", "", text).replace("−", "-")) for text in texts]
        except ValueError:
            return True
        steps = [after - before for before, after in pairwise(values)]
        are_pages = (
            len(steps) > 1 and all(map(str.isdigit, texts)) and sum(step < 0 for step in steps) <= len(steps) / 10
        )
        is_scale = len(steps) > 1 and len({round(step, 6) for step in steps}) <= 1 + len(steps) // 5 and any(steps)
        return not is_scale and not (are_pages and sum(column.of_numbers for column in self.columns[1:]) <= 1)

    def _is_list_of_amounts(self, number: int, ruled: bool) -> bool:
        """Whether most lines have a number, and those are not the bare page numbers of an index."""
        texts = [line.cells[number][-1].text for line in self.lines if number in line.values()]
        return len(texts) >= 0.5 * len(self.lines) and (ruled or not all(_PAGES.fullmatch(text) for text in texts))

    def _heads(self) -> dict[Line, dict[int, Cell]]:
        """For the last line of each run of headings, the headings by column. A long table may have several runs."""
        numeric = {number for number, column in enumerate(self.columns) if column.of_numbers and number}
        if not numeric:
            return self._first_row_as_head()
        heads = {}
        for has_value, grouped in groupby(self.lines, lambda line: line.has_value):
            run = list(grouped)
            if has_value or not any(numeric & {*line.cells, *line.spanned} for line in run):
                continue
            while not numeric & {*run[-1].cells, *run[-1].spanned}:
                run.pop()
            found = {number: cell for number in range(1, len(self.columns)) if (cell := self._heading(run, number))}
            heads[run[-1]] = found if len(numeric & found.keys()) > len(numeric) / 2 else {}
        return heads

    def _heading(self, run: list[Line], number: int) -> Cell | None:
        stack: list[Line] = []
        column = self.columns[number]
        for line in reversed(run):
            if number not in line.cells and number not in line.spanned:
                continue
            if stack and (stack[0].y - line.y > 2 * line.size or self._rule_between(line, stack[0], column)):
                break
            if number in line.spanned:
                if stack and any(len(chunk.parts()) > 1 and number in self._hit(chunk) for chunk in line.chunks):
                    return None  # perhaps the first lines of two headings, run together
                break
            if any(
                stray.overlaps(own.left - 2 * own.size, own.right + 2 * own.size)
                for own in line.cells[number]
                for stray in self.strays
                if stray in line.chunks
            ):
                return None
            stack.insert(0, line)
        if len(stack) > 1 and _UNIT_NOTE.search(stack[0].cells[number][-1].text):
            stack.pop(0)
        return Cell([line.cells[number] for line in stack]) if stack else None

    def _first_row_as_head(self) -> dict[Line, dict[int, Cell]]:
        """In a table of text, the first full row is headings if it alone is bold, or if a rule sets it off."""
        bands = [band for band, _ in self._bands()]
        while bands and len({number for line in bands[0] for number in line.cells}) < 2:
            bands.pop(0)
        if len(bands) < 2 or len(bands[0]) > 3:
            return {}
        head, body = bands[0], [chunk for band in bands[1:] for line in band for chunk in line.chunks]
        bold = all(chunk.bold for line in head for chunk in line.chunks) and sum(c.bold for c in body) < 0.6 * len(body)
        found = {number: cell for number in range(len(self.columns)) if (cell := self._heading(head, number))}
        short = all(len(cell.text) < 50 for cell in found.values()) and len(found) >= max(2, len(self.columns) - 1)
        return {head[-1]: found} if short and (bold or self._rule_between(head[-1], bands[1][0])) else {}

    def table(self) -> Table:
        heads = self._heads()
        in_head = {chunk for head in heads.values() for cell in head.values() for chunk in cell.chunks}
        usual_drop = median(lower.y - upper.y for upper, lower in pairwise(self.lines))
        cells: list[Cell] = []
        headings: dict[int, Cell] = {}
        above: dict[int, Cell] = {}
        last: Line | None = None
        for row_lines, row in self._rows():
            if any(line in heads or in_head.intersection(line.chunks) for line in row_lines):
                headings = next((heads[line] for line in reversed(row_lines) if line in heads), headings)
                row = {}
            # Under a blank line, a right reading may have a blank row.
            near = last and row_lines[0].y - last.y < max(1.7 * last.size, 1.3 * usual_drop)
            for number, cell in row.items():
                cell.heading = headings.get(number)
                if near and number in above:
                    cell.link("up", above[number])
                if number - 1 in row and self._are_neighbours(number, row[number - 1], cell, headings):
                    cell.link("left", row[number - 1])
            cells += row.values()
            above, last = row, row_lines[-1]
        return Table([chunk for line in self.lines for chunk in line.chunks], cells)

    def _rows(self) -> list[tuple[list[Line], dict[int, Cell]]]:
        """Each row's lines and cells. Where the rows are not certain, each line is one, with only its numbers."""
        rows = []
        for band, cut in self._bands():
            if len(band) == 1 or (cut >= Cut.GAP and self._is_one_row(band)):
                numbers = sorted({number for line in band for number in line.cells})
                rows.append((band, {n: Cell([line.cells[n] for line in band if n in line.cells]) for n in numbers}))
            else:
                rows += [([line], {n: Cell([line.cells[n]]) for n in sorted(line.values())}) for line in band]
        for row_lines, row in rows:
            for number, cell in row.items():
                cell.sure &= all(len(line) == 1 for line in cell.lines) and not any(
                    number in line.spanned for line in row_lines
                )
        for (upper_lines, upper), (lower_lines, lower) in pairwise(rows):
            # Beside a line without numbers, only a rule or room left over shows that a label has not wrapped.
            above, below = upper_lines[-1], lower_lines[0]
            if self.is_numeric and not (
                any(line.has_value for line in upper_lines) and any(line.has_value for line in lower_lines)
            ):
                for number in (above.cells.keys() & below.cells.keys()) - above.values() - below.values():
                    if not self._has_room(above, below, number) and not self._rule_between(above, below):
                        for cell in filter(None, (upper.get(number), lower.get(number))):
                            cell.sure = False
            # A row with no label, of numbers in brackets, may be second lines of the cells above.
            if lower and 0 not in lower_lines[0].cells and all(cell.text[0] in "([" for cell in lower.values()):
                for cell in [*upper.values(), *lower.values()]:
                    cell.sure = False
        return rows

    def _is_one_row(self, band: list[Line]) -> bool:
        """Whether the lines are cells that wrap."""
        filled = {number: [line for line in band if number in line.cells] for line in band for number in line.cells}
        return (
            len(filled) > 1
            and not any(line.spanned for line in band)
            and min(map(len, filled.values())) < len(band)
            and not any(
                self._has_room(upper, lower, number) or number in upper.values() | lower.values()
                for number, written in filled.items()
                for upper, lower in pairwise(written)
            )
        )

    def _are_neighbours(self, number: int, left: Cell, cell: Cell, headings: dict[int, Cell]) -> bool:
        """Not if a column that is blank here stands between them, nor if they may be in two tables side by side."""
        start, end = self.columns[number - 1].right, self.columns[number].left
        top = headings[number].chunks[0].y - cell.chunks[0].size if number in headings else self.lines[0].y - 1
        if any(start <= stray.middle <= end and stray.y > top for stray in self.strays):
            return False
        if cell.is_value or number == 1:
            return True
        return bool(self.rules.over(start, end, self.lines[0].y - 20, self.lines[-1].y + 20)) or not left.is_value


def _columns(rows: Sequence[Line]) -> list[Column]:
    """The narrowest chunks mark out the columns. A chunk across two joins them only if few lines have both."""
    columns: list[Column] = []
    for chunk in sorted((chunk for line in rows for chunk in line.chunks), key=lambda chunk: chunk.width):
        hit = [column for column in columns if chunk.overlaps(column.left, column.right)]
        if len(hit) > 1:
            left, right = min(column.left for column in hit), max(column.right for column in hit)
            if sum(sum(other.overlaps(left, right) for other in line.chunks) > 1 for line in rows) > 0.15 * len(rows):
                continue
        columns = [column for column in columns if column not in hit]
        columns.append(
            Column(min([chunk.left, *(one.left for one in hit)]), max([chunk.right, *(one.right for one in hit)]))
        )
    return sorted(columns, key=lambda column: column.left)
