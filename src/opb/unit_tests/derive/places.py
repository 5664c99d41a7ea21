"""Find where on the page a test's text stands."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import partial

import regex
from rapidfuzz import fuzz

from opb.unit_tests.derive.evidence import UNSPACED, Passage
from opb.unit_tests.page import Box

Place = tuple[Box, ...]  # a box for each line
WHOLE_PAGE: Box = (0, 0, 1, 1)
SHORTEST_LOOSE = 12  # letters and digits; a shorter text is found only as whole words
_NOT_WRITING = regex.compile(r"[^\p{L}\p{N}]+")


def squeezed(text: str) -> str:
    """The letters and digits, which two readings of one text have in common."""
    return _NOT_WRITING.sub("", unicodedata.normalize("NFKC", text).casefold())


def around(boxes: Iterable[Box]) -> Box:
    left, top, right, bottom = zip(*boxes, strict=True)
    return min(left), min(top), max(right), max(bottom)


def in_line(copies: Sequence[Sequence[Place]]) -> list[Place]:
    """One copy of each text, such that the others are most nearly in the row or the column of the first."""

    def offset(one: Place, other: Place) -> float:
        across, down = (abs(one[0][at] + one[0][at + 2] - other[0][at] - other[0][at + 2]) for at in (0, 1))
        return min(across, down) + max(across, down) / 100

    choices = ([first, *(min(some, key=partial(offset, first)) for some in copies[1:])] for first in copies[0][:20])
    return min(choices, key=lambda choice: sum(offset(choice[0], other) for other in choice))


class Finder:
    def __init__(self, words: Sequence[Passage]) -> None:
        self.words = words
        keys = [squeezed(word.text) for word in words]
        self.key = "".join(keys)
        self.word_at = [number for number, key in enumerate(keys) for _ in key]

    def copies(self, text: str, *, inside_words: bool = False) -> list[Place]:
        """For each copy of a text, a box for each of its lines. A long text that is not there takes the nearest."""
        key = squeezed(text)
        spans: list[tuple[int, int]] = []
        while key and (start := self.key.find(key, spans[-1][0] + 1 if spans else 0)) >= 0:
            spans.append((start, start + len(key)))
        if whole := [span for span in spans if all(map(self._is_edge, span))]:
            spans = whole
        elif len(key) < SHORTEST_LOOSE and not inside_words:
            spans = []
        elif not spans and len(self.key) > len(key) >= SHORTEST_LOOSE:
            near = fuzz.partial_ratio_alignment(key, self.key, score_cutoff=80)
            spans = [(near.dest_start, near.dest_end)] if near else []
        return [tuple(self._lines(*span)) for span in spans]

    def _is_edge(self, at: int) -> bool:
        """Whether a word may begin or end here. In a script without spaces, one may anywhere."""
        if at in (0, len(self.key)) or self.word_at[at - 1] != self.word_at[at]:
            return True
        return bool(UNSPACED.search(self.key, at - 1, at + 1))

    def _lines(self, start: int, end: int) -> list[Box]:
        lines: list[Box] = []
        for word in self.words[self.word_at[start] : self.word_at[end - 1] + 1]:
            for box in word.place:
                if lines and box[1] < lines[-1][3] and lines[-1][1] < (box[1] + box[3]) / 2 < lines[-1][3]:
                    lines[-1] = around([lines[-1], box])
                else:
                    lines.append(box)
        return lines
