"""What a PDF page's chunks are: running heads and feet, headings, captions. Only firm cases become tests."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

import regex

from opb.builder import margins
from opb.builder.chunks import Chunk, lines, passage
from opb.builder.tables.model import Table
from opb.builder.words import Layer, Word
from opb.unit_tests.derive.evidence import Json, Passage, Question, arg, letters, scripts, spread

OUTERMOST, FIRM_MARGIN, WIDEST_MARGIN = 0.06, 0.1, 0.17  # from the page's edge, as shares of its height
MOST = {"heading": 4, "caption": 2, "page_furniture": 2, "table": 2, "text": 2}  # tests of each kind
TAGS = {"heading": {"heading"}, "caption": {"caption"}, "page_furniture": {"header_footer"}, "table": {"table"}}

_PAGE_NUMBER = regex.compile(
    r"(?i)[-–—]? ?(?:page|seite|página|p\.)? ?\d{1,4}(?: ?(?:/|of|von|de|sur) ?\d{1,4})? ?[-–—]?"
)
_CAPTION = regex.compile(
    r"(?:(?i:fig(?:ure|ura)?|tab(?:le|leau|elle|la|ella|ela)?|abb(?:ildung)?|chart|graph|рис(?:унок)?|таблица)\.?|[図图圖表])"
    r" ?(?:[A-Z]?\d+(?:[-.–]\d+)*|[IVX]+\b)(?:[.:：]| [-–—|])? +(?=[^\p{Ll}\d]\D)"
)
_NUMBERING = regex.compile(r"^(?:\d+(?:\.\d+)*\.?|[A-Z]\.|[IVX]+\.) ")


class Structure:
    def __init__(self, layer: Layer, chunks: Sequence[Chunk], tables: Sequence[Table], nearby: Collection[str]) -> None:
        self.layer, self.chunks, self.tables, self.nearby = layer, chunks, tables, nearby
        self.in_tables = {chunk for table in tables for chunk in table.chunks}
        self.box = {chunk: passage([chunk]).place[0] for chunk in chunks}
        sizes: Counter[tuple[float, bool]] = Counter()  # the body's style is that of most text outside tables
        for chunk in chunks:
            sizes[round(chunk.size, 1), chunk.bold] += len(chunk.text) * (1 if chunk in self.in_tables else 100)
        self.body_size, self.body_bold = sizes.most_common(1)[0][0] if sizes else (0.0, False)
        rows = lines(chunks) if layer.angle == 0 else []
        self.ends = [self._set_apart(rows), self._set_apart(rows[::-1])]
        self.marginal = {chunk for end in self.ends for line in end for chunk in line if not self._is_title(chunk)}
        self.marginal |= {chunk for chunk in chunks if self._from_edge(chunk) < OUTERMOST or self._repeats(chunk)}

    def optional_words(self) -> list[Word]:
        """Whatever may be a running head or foot. A doubtful case costs a text test at most."""
        beside = [word for word in self.layer.words if word.style.angle != self.layer.angle and _is_marginal(word)]
        return [*(word for chunk in self.chunks if chunk in self.marginal for word in chunk.words), *beside]

    def questions(self) -> Iterator[Question]:
        body = [chunk for chunk in self.chunks if chunk not in self.marginal and chunk not in self.in_tables]
        captions = [chunk for chunk in body if self._is_caption(chunk)]
        headings = [chunk for chunk in body if self._is_heading(chunk)]
        if len(headings) == 1 and headings[0].size < 1.15 * self.body_size and not _NUMBERING.match(headings[0].text):
            headings = []  # one bold line may only be stressed, as a letter's subject is
        found = {
            "heading": headings,
            "caption": captions if len(captions) <= 4 else [],  # more are a list of figures
            "page_furniture": [chunk for end in self.ends for chunk in self._furniture(end)],
            "table": [cells[len(cells) // 2] for table in self.tables if len(cells := _tied_cells(table)) >= 4],
            "text": self._prose(body),
        }
        for kind, chunks in found.items():
            for chunk in spread([chunk for chunk in chunks if chunk.sure], MOST[kind]):
                args: Json = {"content": arg(passage([chunk])), "kind": {"value": kind}}
                yield Question("layout_kind", args, TAGS.get(kind, set()) | scripts(chunk.text), "blocks")
                if kind == "heading":
                    title = Passage(_NUMBERING.sub("", chunk.text), place=(self.box[chunk],))
                    args = {"headings": [arg(title, len(title.text) // 20)], "depths": {"value": [1]}}
                    yield Question("heading_levels", args, TAGS[kind] | scripts(chunk.text))

    def _from_edge(self, chunk: Chunk) -> float:
        _, top, _, bottom = self.box[chunk]
        return min(bottom, 1 - top)

    def _set_apart(self, rows: list[list[Chunk]]) -> list[list[Chunk]]:
        """The first few lines from one edge, if they are in the margin and a gap or a rule parts them from the rest."""
        near = list(takewhile(lambda line: self._from_edge(line[0]) < WIDEST_MARGIN, rows[: min(4, len(rows) - 1)]))
        apart: list[list[Chunk]] = []
        for count, (line, following) in enumerate(zip(near, rows[1:], strict=False), 1):
            if apart and (self._from_edge(line[0]) > FIRM_MARGIN or self.in_tables.intersection(line)):
                break
            if abs(following[0].y - line[0].y) > 1.8 * min(line[0].size, following[0].size):
                apart = near[:count]
        return apart

    def _is_title(self, chunk: Chunk) -> bool:
        return chunk.size > 1.3 * self.body_size and self._from_edge(chunk) > FIRM_MARGIN

    def _repeats(self, chunk: Chunk) -> bool:
        if self._from_edge(chunk) > margins.MARGIN or len(key := margins.key(chunk.text)) < 5:
            return False
        return any(key in margin for margin in self.nearby)

    def _furniture(self, end: list[list[Chunk]]) -> list[Chunk]:
        """In the outermost line: a page's number, what stands beside it, and what the pages around it repeat."""
        if not end or self._from_edge(end[0][0]) > FIRM_MARGIN or self.in_tables.intersection(end[0]):
            return []
        line = end[0]
        numbered = len(line) <= 3 and any(_PAGE_NUMBER.fullmatch(chunk.text) for chunk in (line[0], line[-1]))
        if len(line) > 1 and line[0].is_number and line[1].left - line[0].right < 3 * line[0].size:
            numbered = False  # perhaps the number of a heading or a footnote
        small = [
            chunk for chunk in line if chunk.size <= 1.1 * self.body_size and not (chunk.bold and letters(chunk.text))
        ]
        firm = [chunk for chunk in small if numbered or self._repeats(chunk)]
        return sorted(firm, key=lambda chunk: -len(chunk.text))[:1]

    def _next(self, chunk: Chunk, step: int) -> Chunk | None:
        """The nearest chunk below it (1) or above it (-1)."""
        beyond = (other for other in self.chunks[::step] if step * (other.y - chunk.y) > 0.5 * chunk.size)
        return next((other for other in beyond if other.overlaps(chunk.left, chunk.right)), None)

    def _starts_block(self, chunk: Chunk) -> bool:
        above = self._next(chunk, -1)
        return not above or chunk.y - above.y > 1.6 * chunk.size

    def _is_body(self, chunk: Chunk) -> bool:
        like_body = abs(chunk.size - self.body_size) < 0.05 * self.body_size and chunk.bold == self.body_bold
        return like_body and chunk.width > 14 * chunk.size and chunk not in self.in_tables

    def _is_caption(self, chunk: Chunk) -> bool:
        if not _CAPTION.match(chunk.text) or not self._starts_block(chunk):
            return False
        # It stands by its table, or by room for a figure.
        sides = [self._next(chunk, -1), *self._block(chunk)[-1:]]
        sides[1] = self._next(sides[1] or chunk, 1)
        return any(
            not other or other in self.in_tables or not self._is_body(other) or abs(other.y - chunk.y) > 8 * chunk.size
            for other in sides
        )

    def _block(self, chunk: Chunk) -> list[Chunk]:
        """A chunk and the lines that follow it closely."""
        block = [chunk]
        while (below := self._next(block[-1], 1)) and below.y - block[-1].y < 1.45 * chunk.size and len(block) < 8:
            if below in self.in_tables:
                break
            block.append(below)
        return block

    def _is_heading(self, chunk: Chunk) -> bool:
        """One short line that is larger or bolder than the prose which follows it, with room above."""
        larger = chunk.size > 1.15 * self.body_size
        bolder = chunk.bold and not self.body_bold and chunk.size > 0.97 * self.body_size
        title = _NUMBERING.sub("", chunk.text)
        if not (larger or bolder) or not 4 <= letters(title) <= 70 or title[0].islower() or title[-1] in ".,;:。":
            return False
        below = self._next(chunk, 1)
        if not below or not self._is_body(below) or below.y - chunk.y > 3.5 * chunk.size or _CAPTION.match(chunk.text):
            return False
        above = self._next(chunk, -1)
        if above and (
            not self._starts_block(chunk)
            or (
                above.bold == chunk.bold and abs(above.size - chunk.size) < 0.1 and chunk.y - above.y < 2.2 * chunk.size
            )
        ):
            return False
        beside = [other for other in self.chunks if other is not chunk and abs(other.y - chunk.y) < 0.5 * chunk.size]
        alone = not any(other.overlaps(chunk.left, max(below.right, chunk.right + 2 * chunk.size)) for other in beside)
        return alone and not below.text[0].islower()

    def _prose(self, body: Sequence[Chunk]) -> list[Chunk]:
        """Lines in the middle of paragraphs. None on a page with captions, since a long one looks the same."""
        if any(_CAPTION.match(chunk.text) for chunk in body):
            return []
        long = [chunk for chunk in body if self._is_body(chunk) and chunk.sure and chunk.continues()]
        return [
            chunk
            for chunk in spread([chunk for chunk in long if self._from_edge(chunk) > WIDEST_MARGIN], 8)
            if all(
                other
                and self._is_body(other)
                and abs(other.y - chunk.y) < 1.7 * chunk.size
                and abs(other.left - chunk.left) < 1
                for other in (self._next(chunk, -1), self._next(chunk, 1))
            )
            and not self.layer.rules.stands_between(chunk.left - 2 * chunk.size, chunk.right + 2 * chunk.size, chunk.y)
        ]


def _is_marginal(word: Word) -> bool:
    left, top, right, bottom = word.box
    return min(right, bottom, 1 - left, 1 - top) < FIRM_MARGIN


def _tied_cells(table: Table) -> list[Chunk]:
    return [cell.chunks[0] for cell in table.cells if cell.sure and cell.sides]
