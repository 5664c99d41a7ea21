"""The pieces of a page that are matched: the gold's blocks, and what is cut out of a parser's Markdown."""

from collections.abc import Sequence
from typing import NamedTuple

from opb.scorers.omnidocbench.normal import normal_formula, normal_text
from opb.scorers.omnidocbench.rows import split_rows

TEXT, TABLE = "text_block", "table"
FORMULA, INLINE, CELL = "equation_isolated", "equation_inline", "cell"  # the last is a cell that looks like math
MOST_ROWS = 200  # of one formula


class Item(NamedTuple):
    category: str
    text: str
    place: float  # the gold's order number, or about where in the Markdown it stands
    normal: str = ""

    @property
    def is_formula(self) -> bool:
        return self.category in (FORMULA, INLINE, CELL)

    def normalised(self) -> "Item":
        return Item(*self[:3], (normal_formula if self.is_formula else normal_text)(self.text))

    def rows(self, step: float = 0) -> list["Item"]:
        """A formula's rows, or else the item itself. Their places are `step` apart, or as far as in the text."""
        rows, offset = [], 0
        for number, row in enumerate(split_rows(self.text)[:MOST_ROWS] if self.is_formula else (), 1):
            offset = max(offset, self.text.find(row, offset))
            rows.append(Item(self.category, f"\\[{row}\\]", self.place + (number * step or offset)).normalised())
        return rows or [self]


def without_empty(items: Sequence[Item]) -> list[Item]:
    """As in the official scorer, those after an empty item take the places of earlier ones."""
    kept = (item for item in items if item.normal)
    return [Item(*item[:2], other.place, item.normal) for item, other in zip(kept, items, strict=False)]
