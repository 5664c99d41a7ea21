"""A page's words as chunks: stretches of one line with no wide gap or rule in them, such as a cell or a heading."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import median

import regex

from opb.builder.rules import Rules
from opb.builder.words import LINE_END_HYPHEN, Layer, Word
from opb.unit_tests.derive.evidence import UNSPACED, Passage
from opb.unit_tests.derive.places import around

# Gaps, in ems.
WIDEST_SPACE, WIDEST_BETWEEN_NUMBERS, NARROWEST_SPACE = 0.9, 0.45, 0.13

_LEADER = regex.compile(r"[.·…_]{4,}$|^[.·…_]+$|…+$")
_NUMBER = regex.compile(r"[(\[]?[-+−–△▲\p{Sc}]*\(?\d[\d.,']*[%)\]*]*")
_QUANTITY = regex.compile(
    r"(?:[A-Z]{1,3}\p{Sc})?[^\p{L}\d]*\d\P{L}*(?:[eEx×]\P{L}+)?(?:[a-zA-Zµ]{1,3}|[千百万萬億亿円元株股人名倍件]+)?[^\p{L}\d]*"
)
_THOUSANDS = regex.compile(r"\D*\d{1,3} \d{3}(?:,\d+)?\D*")
_DASH = regex.compile(r"[-–—―−－‐]+ ?[千百万億円株%％]*|n/?a|n\.a\.|nil", regex.I)
_YEAR_OR_UNIT = regex.compile(
    r"(?<![\d.,])(?:19|20)\d\d(?![\d,]|\.\d{3}|\.\d\d?$)|^\D*000\D*$|\d\.\d\d?\.\d{4}|^(?:FY|[QH])\d|^\d[QH]\d"
)
# What every right reading writes in one way. A sign that Markdown or LaTeX would take up is left out.
_CERTAIN = regex.compile(
    r"[[\p{Latin}\p{Cyrillic}\p{Armenian}\p{Georgian}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー\p{Nd}\p{P}\p{Sc}+− ]"
    r"--[*_#\\•·†‡{}※§¶]]+",
    regex.V1,
)


@dataclass(eq=False)
class Chunk:
    """Positions are in points, with x along the line and y down the page."""

    words: list[Word]

    def __post_init__(self) -> None:
        main = max(self.words, key=lambda word: word.style.size)
        self.size, self.y = main.style.size, -main.baseline
        self.left, self.right = self.words[0].start, max(word.end for word in self.words)
        self.bold = main.style.bold and all(word.style.bold for word in self.words if word.text[0].isalnum())
        self.text = unicodedata.normalize("NFC", " ".join(word.text for word in self.words))
        self.is_number = bool(_QUANTITY.fullmatch(self.text)) and not _YEAR_OR_UNIT.search(self.text)
        self.is_number &= not self.text.endswith((",", ";"))
        self.is_value = self.is_number or bool(_DASH.fullmatch(self.text))  # a dash stands where a number would

    @cached_property
    def sure(self) -> bool:
        """Whether every right reading has this very text. A finder may rule out more."""
        if (
            not _CERTAIN.fullmatch(self.text)
            or _DASH.fullmatch(self.text)
            or (self.is_number and self.words[-1].faint_end)
        ):
            return False
        for word in self.words:
            if not word.plain or abs(word.baseline + self.y) + abs(word.style.size - self.size) > 0.15 * self.size:
                return False
        if UNSPACED.search(self.text):
            return True
        for last, word in pairwise(self.words):
            gap, short = (word.start - last.end) / self.size, min(len(last.text), len(word.text)) == 1
            by_number = _NUMBER.fullmatch(last.text) or _NUMBER.fullmatch(word.text)
            if (
                gap < NARROWEST_SPACE
                or (gap > (WIDEST_BETWEEN_NUMBERS if self.is_number else 0.7) and by_number)
                or (short and last.style.font != word.style.font)
            ):
                return False
        # Journals draw signs from fonts whose codes say otherwise: a minus as 2, or ± as 6.
        return not any(word.two_fonts and word.text[0].isalnum() for word in self.words)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def overlaps(self, left: float, right: float) -> bool:
        return self.left < right and left < self.right

    def parts(self) -> list["Chunk"]:
        """The chunk cut at its wider spaces, since two cells may stand as close as that."""
        runs = [[self.words[0]]]
        for last, word in pairwise(self.words):
            if word.start - last.end > WIDEST_BETWEEN_NUMBERS * self.size:
                runs.append([])
            runs[-1].append(word)
        return [Chunk(run) for run in runs]

    def continues(self) -> bool:
        """Whether it could be the middle of a sentence."""
        return self.text[0].islower() or bool(UNSPACED.match(self.text))

    def has_room_for(self, following: "Chunk", width: float) -> bool:
        """Whether the next line's first word would have fitted on this one, so that the line did not just wrap."""
        first = following.words[0]
        needed = 2 * self.size if UNSPACED.match(first.text) else first.end - first.start + 0.5 * self.size
        return self.width + needed < width and not self.text.endswith(LINE_END_HYPHEN)


def chunks_of(layer: Layer) -> list[Chunk]:
    """The chunks at the layer's angle, from the top down."""
    words = [word for word in layer.words if word.style.angle == layer.angle and word.style.size > 0]
    if not words:
        return []
    largest = 5 * median(word.style.size for word in words)  # a watermark is larger
    runs: list[list[Word]] = []
    open_at: defaultdict[int, list[list[Word]]] = defaultdict(list)  # the runs that may go on, by their height
    for word in sorted((word for word in words if word.style.size < largest), key=lambda word: word.start):
        led = _LEADER.search(word.text) if word.text[-1] in ".·…_" else None
        if led and not led.start():
            continue
        if led:
            word = replace(word, text=word.text[: led.start()], end=min(word.end, _end_before(word, led.start())))
        height = round(word.baseline / 8)
        near = (run for step in (0, -1, 1) for run in open_at[height + step][-3:])
        if run := next((run for run in near if _joins(run[-1], word, layer.rules)), None):
            run.append(word)
        else:
            runs.append([word])
            open_at[height].append(runs[-1])
    return sorted(map(Chunk, runs), key=lambda chunk: (chunk.y, chunk.left))


def _end_before(word: Word, length: int) -> float:
    return word.start + 0.55 * word.style.size * length


def _joins(last: Word, word: Word, rules: Rules) -> bool:
    size = max(last.style.size, word.style.size)
    gap = (word.start - last.end) / size
    if not -0.5 < gap < WIDEST_SPACE or abs(word.baseline - last.baseline) > 0.5 * size:
        return False
    walled = rules.stands_between(last.end, word.start, -word.baseline - 0.3 * size)
    if gap > WIDEST_BETWEEN_NUMBERS and _NUMBER.fullmatch(last.text) and _NUMBER.fullmatch(word.text):
        is_aside = word.text[0] == "(" and gap < 0.6  # as a standard error is
        return not walled and (is_aside or bool(_THOUSANDS.fullmatch(f"{last.text} {word.text}")))
    return not walled


def lines(chunks: Iterable[Chunk]) -> list[list[Chunk]]:
    """Chunks that share a baseline, from the top down and from left to right."""
    found: list[list[Chunk]] = []
    for chunk in sorted(chunks, key=lambda chunk: chunk.y):
        if found and chunk.y - found[-1][0].y < 0.35 * chunk.size:
            found[-1].append(chunk)
        else:
            found.append([chunk])
    return [sorted(line, key=lambda chunk: chunk.left) for line in found]


def passage(chunks: Sequence[Chunk]) -> Passage:
    """Chunks as one text in one box."""
    box = around(word.box for chunk in chunks for word in chunk.words)
    return Passage(" ".join(chunk.text for chunk in chunks), place=(box,))
