"""One page's output, in the forms that the signals compare."""

import math
import unicodedata
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import Any

import msgspec
import regex

from opb.document.fold import Fold
from opb.document.html import Unreadable
from opb.document.text import text_of
from opb.unit_tests.derive.places import squeezed
from opb.unit_tests.page import Page

KINDS = {"equation": "formula", "table": "table", "figure": "picture"}  # any other label is text
OPERATORS = str.maketrans("−十一", "-+-")  # the last two are how RapidOCR reads a lone sign
MAX_BLOCKS = 2000
MAX_TABLES = 50
MAX_CELLS = 3000  # of one table
MAX_FORMULAS = 200


class Block(msgspec.Struct):
    label: str
    bbox: tuple[float, float, float, float]
    text: str = ""
    logprobs: list[tuple[float, list[float]]] = []

    def __post_init__(self) -> None:
        self.text = self.text.encode(errors="replace").decode()  # JSON can hold half of a surrogate pair

    @property
    def kind(self) -> str:
        return KINDS.get(self.label, "text")

    def box(self, width: int, height: int) -> tuple[int, int, int, int]:
        """In pixels: on the page, and at least one wide and high."""
        x0, y0, x1, y1 = (min(max(edge, 0), 1) for edge in self.bbox)
        left, top = min(int(min(x0, x1) * width), width - 1), min(int(min(y0, y1) * height), height - 1)
        return left, top, max(math.ceil(max(x0, x1) * width), left + 1), max(math.ceil(max(y0, y1) * height), top + 1)

    def area(self, shape: tuple[int, ...]) -> tuple[slice, slice]:
        left, top, right, bottom = self.box(shape[1], shape[0])
        return slice(top, bottom), slice(left, right)


class Cell(msgspec.Struct):
    text: str
    rows: range
    columns: range


class Output:
    def __init__(self, outputs: Mapping[str, Any]) -> None:
        html, blocks = outputs.get("html"), outputs.get("blocks")
        self.has_html, self.has_boxes = isinstance(html, str), isinstance(blocks, list)
        self.blocks = _sound_blocks(blocks) if isinstance(blocks, list) else []
        words = (text_of(block.text) if "<table" in block.text else block.text for block in self.blocks)
        self.text = text_of(html) if isinstance(html, str) else "\n".join(words)
        self.letters = squeezed(self.text)
        self._page = Page({"html": html})

    @cached_property
    def tables(self) -> list[list[Cell]]:
        with suppress(Unreadable):
            return [
                [Cell(table.text.chars[slice(*cell.span)], cell.rows, cell.columns) for cell in table.cells[:MAX_CELLS]]
                for table in self._page.tables(Fold())[:MAX_TABLES]
                if table.cells
            ]
        return []

    @cached_property
    def formulas(self) -> list[str]:
        """Each as the symbols that it renders as."""
        with suppress(Unreadable):
            text = self._page.text(Fold())
            return [text.chars[start:end] for start, end in text.spans.get("math", [])[:MAX_FORMULAS]]
        return []


def symbols(text: str) -> Counter[str]:
    """Letters, digits and operators, alone and in pairs."""
    plain = unicodedata.normalize("NFKC", text).casefold().translate(OPERATORS)
    single = regex.findall(r"[\p{L}\p{N}\p{Sm}-]", plain)
    return Counter(single + [a + b for a, b in pairwise(single)])


def trigrams(text: str) -> Counter[str]:
    if len(text) < 3:
        return Counter([text] if text else [])
    return Counter(text[start : start + 3] for start in range(len(text) - 2))


def trigram_f1(a: str, b: str) -> float:
    first, second = trigrams(a), trigrams(b)
    return 2 * (first & second).total() / (first.total() + second.total()) if a or b else 1.0


def _sound_blocks(written: list[Any]) -> list[Block]:
    blocks = []
    for entry in written[:MAX_BLOCKS]:
        with suppress(msgspec.ValidationError):
            blocks.append(msgspec.convert(entry, Block))
    return [block for block in blocks if all(map(math.isfinite, block.bbox))]
