"""Evidence from a PDF's text layer: only what is visible, legible and in no doubt about its order."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, permutations

import regex

from opb import pages
from opb.builder import tables
from opb.builder.chunks import chunks_of
from opb.builder.source import SourcePage
from opb.builder.structure import Structure
from opb.builder.tables import model
from opb.builder.words import LINE_END_HYPHEN, Word, read_layer
from opb.unit_tests.derive.evidence import UNSPACED, Evidence, Passage, as_html, letters

TINY_POINTS = 6
MAX_UNDRAWN = 30  # characters' worth of other ink, above which the layer may not be all that the page says
MAX_PAIRED = 200  # paragraphs or accents, of which each is compared with all others
HYPHENS = (LINE_END_HYPHEN, "-", "\u2010", "\xad")

# PDFs keep other scripts as shaped glyphs in drawing order, from which the text cannot be had for certain.
_LETTER = r"\p{Latin}\p{Cyrillic}\p{Greek}\p{Armenian}\p{Georgian}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー"
_ORDINARY = regex.compile(rf"[[{_LETTER}0-9\p{{P}}\p{{Sc}}]--[*_#\\•·†‡{{}}]]+", regex.V1)
_ACCENT = regex.compile(r"[\p{Sk}\p{M}ˆˇ]")
_UNREADABLE = regex.compile(rf"[\p{{L}}--[{_LETTER}\p{{Common}}]]|[[\p{{C}}\ufffd]--[\x02\xad]]", regex.V1)


@dataclass
class Line:
    words: list[Word]

    def __post_init__(self) -> None:
        first = self.words[0]
        self.size, self.angle, self.baseline = first.style.size, first.style.angle, first.baseline
        self.start, self.width = first.start, self.words[-1].end - first.start
        self.text = " ".join(word.text for word in self.words)
        self.tags = ("tiny",) * (self.size < TINY_POINTS) + ("rotated",) * (45 < self.angle < 315)

    def passages(self) -> list[Passage]:
        runs = groupby(self.words, lambda word: word.plain)
        return [Passage(" ".join(word.text for word in run), self.tags) for plain, run in runs if plain]


Paragraph = list[Line]


def read(page: SourcePage, known: Sequence[Evidence] = ()) -> Evidence | None:
    if not pages.is_pdf(page.path) or not (layer := read_layer(page.path)):
        return None
    words, undrawn = layer.words, layer.undrawn
    printed = " ".join(word.text for word in words)
    if garbled(printed):
        if not _rule_out_garbled_fonts(words):
            return None
        printed = " ".join(word.text for word in words)
    lines = _lines(words)
    misspaced = sum(len(_split_words(line)) for line in lines) > 0.03 * len(words)
    has_math = sum(word.style.math for word in words) >= 5
    whole = undrawn < MAX_UNDRAWN and not (misspaced or has_math or _UNREADABLE.search(printed))
    chunks = chunks_of(layer)
    found = tables.find(chunks, layer) + tables.find_turned(layer)
    structure = Structure(layer, chunks, found, page.nearby)
    questions, optional = [*model.questions(found), *structure.questions()], structure.optional_words()
    _mark_doubts(lines)
    for word in optional:
        word.plain = False
    text = "\n".join(line.text for line in lines).replace(LINE_END_HYPHEN + "\n", "").replace(LINE_END_HYPHEN, "-")
    text = unicodedata.normalize("NFC", text)
    paragraphs = _paragraphs(lines)
    runs = [passage for line in lines for passage in line.passages()]
    turns = [turn for paragraph in paragraphs for pair in pairwise(paragraph) if (turn := _turn(*pair))]
    # A number with no word on its row is likely a label in a chart, which a parser may leave out.
    worded_rows = {round(line.baseline) for line in lines if letters(line.text) > 2}
    worded_rows -= {round(word.baseline) for word in words if word.style.math}  # pdfium jumbles formulas
    return Evidence(
        "text_layer",
        html=as_html(text),
        text=text,
        whole=whole,
        passages=runs + turns,
        tags=tuple(tag for tag in ("tiny", "rotated") if sum(tag in line.tags for line in lines) > 0.9 * len(lines)),
        numbers=[run for line in lines if round(line.baseline) in worded_rows for run in line.passages()],
        questions=questions,
        optional=[word.text for word in optional],
        words=[Passage(word.text, place=(word.box,)) for word in words],
        orders=_orders(paragraphs[:MAX_PAIRED]),
    )


def garbled(text: str) -> bool:
    """Whether a font's codes were taken for the wrong characters, or for none."""
    if not letters(text) or len(_UNREADABLE.findall(text)) > 0.1 * len(text):
        return True
    if len(regex.findall(r"[\p{S}\p{P}--[.,_\-–—…$%()]]", text, regex.V1)) > letters(text) / 2:
        return True
    latin = "".join(regex.findall(r"\p{Latin}", text)).lower()
    if len(latin) < letters(text) / 2:
        return False
    # Languages in this script have a vowel in every three letters or so, and leave most letters unaccented.
    vowels = len(regex.findall("[aeiouyøæı]", unicodedata.normalize("NFKD", latin)))
    return vowels < 0.28 * len(latin) or len(regex.findall("[a-z]", latin)) < 0.55 * len(latin)


def _rule_out_garbled_fonts(words: list[Word]) -> bool:
    """Blank out the words of all fonts but those plainly sound. Return whether a fair part of the page is left."""
    by_font = defaultdict(list)
    for word in words:
        by_font[word.style.font].append(word)
    left = 0
    for written in by_font.values():
        text = " ".join(word.text for word in written)
        if letters(text) >= 60 and not garbled(text):
            left += len(written)
        else:
            for word in written:
                word.text = "\ufffd" * len(word.text)
    return left >= 0.3 * len(words)


def _lines(words: list[Word]) -> list[Line]:
    """A line ends at any gap that could be a gutter or a cell's edge."""
    lines = [[words[0]]]
    for last, word in pairwise(words):
        size = last.style.size
        level = word.style.angle == last.style.angle and abs(word.baseline - last.baseline) < 0.5 * size
        if level and -0.2 * size < word.start - last.end < 0.9 * size:
            lines[-1].append(word)
        else:
            lines.append([word])
    return [Line(line) for line in lines]


def _mark_doubts(lines: list[Line]) -> None:
    """Rule out the words that a right reading could write in another way."""
    # TeX draws an accent as a sign of its own, which the layer may list apart from its letter.
    accents = [word for line in lines for word in line.words if _ACCENT.fullmatch(word.text)][:MAX_PAIRED]
    for line in lines:
        above = [accent.start for accent in accents if abs(accent.baseline - line.baseline) < 0.5 * line.size]
        for word in line.words:
            word.plain &= not any(word.start <= start < word.end for start in above)
            slanted = 3 < word.style.angle % 90 < 87  # a watermark, or a label in a drawing
            raised = abs(word.baseline - line.baseline) + abs(word.style.size - line.size) > 0.15 * line.size
            word.plain &= bool(_ORDINARY.fullmatch(word.text)) and not slanted and not raised
        for last, word in _split_words(line):
            last.plain = word.plain = False
    for line, following in pairwise(lines):
        last, first = line.words[-1], following.words[0]
        drop_capital = len(last.text) == 1 and last.style.size > 1.5 * first.style.size
        if last.text.endswith(HYPHENS) or drop_capital:
            last.plain = first.plain = False


def _split_words(line: Line) -> list[tuple[Word, Word]]:
    """Neighbours too close for a space. pdfium puts one inside a word whose letters are spread."""
    return [(last, word) for last, word in pairwise(line.words) if word.start - last.end < 0.13 * line.size]


def _paragraphs(lines: list[Line]) -> list[Paragraph]:
    """Runs of three or more lines of running prose."""
    runs = [[lines[0]]]
    for above, line in pairwise(lines):
        alike = above.angle == line.angle and abs(above.size - line.size) < 0.05 * line.size
        under = 0.8 < (above.baseline - line.baseline) / (line.size or 1) < 2.2
        aligned = -0.3 * line.size < above.start - line.start < 3 * line.size
        full = above.width > max(10 * line.size, 0.8 * line.width) and letters(above.text) > 0.6 * len(above.text)
        if alike and under and aligned and full and not regex.search(r"[.:!?。]$", above.text):
            runs[-1].append(line)
        else:
            runs.append([line])
    return [run for run in runs if len(run) > 2 and sum(map(_continues, run[1:])) > len(run[1:]) / 2]


def _continues(line: Line) -> bool:
    return line.text[0].islower() or bool(UNSPACED.match(line.text))


def _turn(above: Line, line: Line) -> Passage | None:
    """The words around a line break in mid-sentence, which a parser that reads across columns pulls apart."""
    words = above.words[-4:] + line.words[:4]
    if line.text[0].islower() and all(word.plain for word in words):
        return Passage(" ".join(word.text for word in words), line.tags)
    return None


def _orders(paragraphs: list[Paragraph]) -> list[tuple[Passage, Passage]]:
    """Paragraphs in one column go downwards, and two columns of one measure go left to right.

    A pair becomes a test only if the layer draws it in that order too, since a test must pass on its source.
    """
    orders = []
    for first, second in permutations(paragraphs, 2):
        one, other = (max(paragraph, key=lambda line: line.width) for paragraph in (first, second))
        em = one.size
        if one.angle != other.angle or abs(em - other.size) > 0.05 * em or abs(one.width - other.width) > 3 * em:
            continue
        above = abs(one.start - other.start) < em and 0 < first[-1].baseline - second[0].baseline < 5 * em
        overlap = min(first[0].baseline, second[0].baseline) - max(first[-1].baseline, second[-1].baseline)
        beside = overlap > em and 0 < other.start - one.start - one.width < 6 * em
        if (above or beside) and (before := first[-2].passages()) and (after := second[0].passages()):
            tags = ("multi_column",) * beside
            orders.append((Passage(before[-1].text, before[-1].tags + tags), after[0]))
    return orders
