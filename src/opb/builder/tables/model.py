"""A table as far as it is certain, and the tests that it gives."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from opb.builder.chunks import Chunk, passage
from opb.unit_tests.derive.evidence import UNSPACED, Json, Question, arg, edits_allowed, scripts, spread

T = TypeVar("T", bound=Hashable)
TESTS = 10  # for a page
LONGEST_CELL = 120  # characters; a longer one would test the reading of text more than that of a table
LONG = 50  # characters, of which a Chinese one counts for four; shorter cells are asked for first
OPPOSITE = {"left": "right", "up": "down"}


@dataclass(eq=False)
class Cell:
    lines: list[list[Chunk]]
    sides: dict[str, "Cell"] = field(default_factory=dict)
    heading: "Cell | None" = None

    def __post_init__(self) -> None:
        self.chunks = [chunk for line in self.lines for chunk in line]
        self.text = " ".join(chunk.text for chunk in self.chunks)
        self.is_value = len(self.chunks) == 1 and self.chunks[0].is_value
        self.is_long = len(self.text) + 3 * len(UNSPACED.findall(self.text)) > LONG
        self.is_short = len(self.lines) == 1 and not self.is_long
        broken_word = any(line[-1].text.endswith("-") for line in self.lines[:-1])
        self.sure = all(chunk.sure for chunk in self.chunks) and not broken_word and len(self.text) <= LONGEST_CELL

    def link(self, side: str, other: "Cell") -> None:
        self.sides[side], other.sides[OPPOSITE[side]] = other, self


class Table(NamedTuple):
    chunks: list[Chunk]  # all that stands in it
    cells: list[Cell]  # in reading order


def connected(pairs: Iterable[tuple[T, T]]) -> list[list[T]]:
    """The groups that pairs tie together."""
    group_of: dict[T, list[T]] = {}
    for one, other in pairs:
        small, large = sorted((group_of.setdefault(one, [one]), group_of.setdefault(other, [other])), key=len)
        if small is not large:
            large += small
            group_of.update(dict.fromkeys(small, large))
    return list({id(group): group for group in group_of.values()}.values())


def questions(tables: Sequence[Table]) -> Iterator[Question]:
    """Each test ties a cell to its row by a neighbour, and to its column by its heading or another neighbour."""
    copies = Counter(cell.text for table in tables for cell in table.cells)
    texts = list({*copies, *(cell.heading.text for table in tables for cell in table.cells if cell.heading)})
    candidates = [cells for table in tables if (cells := _best(table, copies))]
    for cells in spread(candidates, TESTS):
        for turn, cell in enumerate(spread(cells, max(1, TESTS // len(candidates)))):
            beside, along = _relations(cell)
            long_heading = cell.heading and cell.heading.is_long
            asked = dict([("cell", cell), *beside[:1], *(along[-1:] if turn % 2 or long_heading else along[:1])])
            args: Json = {name: arg(passage(one.chunks), _edits(one, texts)) for name, one in asked.items()}
            if heading := asked.get("headings"):
                # Line by line, since a right reading may join a heading's lines or give each a row.
                args["headings"] = [arg(passage(line)) for line in heading.lines]
                max(args["headings"], key=lambda line: len(line["text"]))["max_diffs"] = _edits(heading, texts)
            if any(word.loose for one in asked.values() for chunk in one.chunks for word in chunk.words):
                args["equiv"] = [[",", ", "], [".", ". "]]
            tags = {"table", *scripts(" ".join(one.text for one in asked.values()))}
            yield Question("table_cell", args, tags | {"rotated"} if cell.chunks[0].words[0].style.angle else tags)


def _best(table: Table, copies: Counter[str]) -> list[Cell]:
    """The cells that say most. Single characters say nothing: they may be the boxes of a form."""
    related = {cell: _relations(cell) for cell in table.cells if cell.sure and any(map(str.isalnum, cell.text))}
    texts = {cell: [other.text for _, other in beside[:1] + along] for cell, (beside, along) in related.items()}
    cells = [cell for cell in related if texts[cell] and max(map(len, [cell.text, *texts[cell]])) > 1]
    cells = [cell for cell in cells if min(map(len, [cell.text, *texts[cell]])) > 1] or cells
    preferences: list[Callable[[Cell], bool]] = [
        lambda cell: all(related[cell]),
        lambda cell: all(one.is_short for one in (cell, *(other for _, other in related[cell][0][:1]))),
        lambda cell: min(map(len, [cell.text, *texts[cell]])) > 2,
        lambda cell: copies[cell.text] == 1,
    ]
    for preferred in preferences:
        if len(better := list(filter(preferred, cells))) >= TESTS // 3:
            cells = better
    return cells if any(all(related[cell]) for cell in cells) else list(spread(cells, TESTS // 3))


def _relations(cell: Cell) -> tuple[list[tuple[str, Cell]], list[tuple[str, Cell]]]:
    """What is certain in a cell's row, and in its column."""

    def usable(*names: str) -> list[tuple[str, Cell]]:
        others = ((name, cell.heading if name == "headings" else cell.sides.get(name)) for name in names)
        return [(name, other) for name, other in others if other and other.sure and other.text != cell.text]

    return usable("left", "right"), usable("headings") + (usable("up") or usable("down"))


def _edits(cell: Cell, texts: Sequence[str]) -> int:
    return 0 if cell.is_value else edits_allowed(cell.text, texts, 5 if UNSPACED.search(cell.text) else 10)
