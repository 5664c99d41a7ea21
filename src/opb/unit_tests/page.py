"""One page's outputs, read once for all of its tests. Each view is made when a test first asks for it."""

import html
import re
from collections.abc import Mapping
from typing import Annotated, Any

import msgspec

from opb.document import latex
from opb.document.fold import Fold
from opb.document.html import NOT_TEXT, Document, Unreadable, read_html
from opb.document.labels import Label
from opb.document.markdown import to_html
from opb.document.marks import BLOCK, BREAK, CLOSE, OPEN, mark
from opb.unit_tests.equations import Symbols
from opb.unit_tests.grid import Table, lay_out
from opb.unit_tests.match import Stretch
from opb.unit_tests.text import Text
from opb.util.cached import cached

Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]
Box = tuple[Fraction, Fraction, Fraction, Fraction]

GOLD_TAG = re.compile(r"</?(?:b|strong|i|em|u|s|del|ins|sup|sub|code|span|br|math)(?: [\w-]+=[^<>]*)? ?/?>", re.I)
OTHER_TAG = re.compile(r"</?[a-zA-Z][\w -]*>")
BETWEEN_CELLS = CLOSE["cell"] + 2 * BLOCK + OPEN["cell"]
BOLD_LETTERS = re.compile(f"(?:.{latex.BOLD})+")


class Block(msgspec.Struct):
    label: Label
    bbox: Box


class Page:
    """`source` is the output that the tests read as text: `html` or `markdown`."""

    def __init__(
        self, outputs: Mapping[str, Any], blank: bool = False, source: str = "html", alts: bool = False
    ) -> None:
        self.outputs, self.blank, self.source, self.alts = outputs, blank, source, alts
        self._stretches: dict[Fold, Stretch] = {}
        self._tables: dict[Fold, list[Table]] = {}
        self._symbols: dict[tuple[Fold, bool], Symbols] = {}

    @cached
    def document(self) -> Document:
        written = self.outputs.get(self.source)
        if written is None and self.source == "html" and self.outputs.get("markdown") is not None:
            return Page(self.outputs, self.blank, "markdown", self.alts).document
        if not isinstance(written, str):
            raise Unreadable(
                f"the output has no {self.source}" if written is None else f"{self.source} is not a string"
            )
        if self.source == "markdown":
            written = to_html(written)
        return read_html(written, self.alts)

    @cached
    def formulas(self) -> list[latex.Formula]:
        return latex.find_formulas(self.document.marked)

    @cached
    def marked(self) -> str:
        """The page's marked text, with math as it renders."""
        return latex.with_math_rendered(self.document.marked, self.formulas)

    @cached
    def with_alts(self) -> "Page":
        return Page(self.outputs, self.blank, self.source, alts=True) if any(self.document.alts) else self

    def whole(self, fold: Fold) -> Stretch:
        if fold not in self._stretches:
            self._stretches[fold] = Stretch(Text(_as_text(self.marked), fold))
        return self._stretches[fold]

    def text(self, fold: Fold) -> Text:
        return self.whole(fold).text

    def tables(self, fold: Fold) -> list[Table]:
        if fold not in self._tables:
            self._tables[fold] = lay_out(self.document.tables, self.text(fold)) if self.document.tables else []
        return self._tables[fold]

    def symbols(self, fold: Fold, tables_as_arrays: bool = False) -> Symbols:
        """An `array` that was read as a table may be wanted as an equation."""
        if (key := (fold, tables_as_arrays)) not in self._symbols:
            marked = self.marked.replace(BETWEEN_CELLS, latex.CELL) if tables_as_arrays else self.marked
            self._symbols[key] = Symbols(marked, fold.equiv)
        return self._symbols[key]

    @cached
    def blocks(self) -> list[Block]:
        written = self.outputs.get("blocks")
        if written is None and not self.blank:
            raise Unreadable("the output has no blocks")
        try:
            blocks = msgspec.convert([] if written is None else written, list[Block])
        except (msgspec.ValidationError, UnicodeError) as error:
            raise Unreadable(f"malformed blocks (a box is in fractions of the page): {error}") from error
        if any(x0 > x1 or y0 > y1 for x0, y0, x1, y1 in (block.bbox for block in blocks)):
            raise Unreadable("malformed blocks: a box ends before it starts")
        return blocks


def _as_text(marked: str) -> str:
    return BOLD_LETTERS.sub(lambda run: mark("bold", run[0]), marked) if latex.BOLD in marked else marked


def read_gold(text: str, fold: Fold, render: bool = True) -> Text:
    """A test's text, read as an output is. Only inline tags are markup, so `List<String>` keeps its letters."""
    if "<" in text and GOLD_TAG.search(text):
        pieces = re.split(f"({GOLD_TAG.pattern})", text, flags=re.I)
        pieces[::2] = (piece.replace("<", "&lt;") for piece in pieces[::2])
        marked = read_html("".join(pieces).replace("\n", "<br>")).marked
    else:
        marked = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text) if "&" in text else text
        marked = NOT_TEXT.sub("", marked).replace("\n", BREAK)
    if (
        "<" in marked and OTHER_TAG.sub("", marked).strip()
    ):  # an output that leaves such a tag unescaped shows nothing of it
        marked = OTHER_TAG.sub(lambda tag: mark("marker", tag[0]), marked)
    if render and latex.may_have_math(marked):
        marked = latex.with_math_rendered(marked, latex.find_formulas(marked))
    return Text(marked, fold)
