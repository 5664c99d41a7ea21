"""From a stretch of the normal form back to the characters that the parser wrote."""

import re
from bisect import bisect_right
from itertools import accumulate

from rapidfuzz.distance import Indel, Opcodes

from opb.document.marks import Span
from opb.unit_tests.reason import Spot
from opb.util.cached import cached

MOST_WORK = 1_000_000_000  # the product of two lengths that are aligned; a bit of memory for each
# What a source has that its text lacks, and that could be taken for that text.
MARKUP = re.compile(
    r"((?:</?[a-zA-Z!|][^<>]*+>|!\[[^\[\]]*+\]\([^()]*+\)|\]\([^()\s]*+\)|\\[a-zA-Z]++|&#?\w++;| {2,}+|-{4,}+)++)"
)


class Source:
    """An output as it was written."""

    def __init__(self, written: str) -> None:
        self._written = written
        self._alignments: dict[str, Opcodes] = {}

    def find(self, spot: Spot) -> Span | None:
        text, start, end = spot
        return self._copy_of(text, start, end) or self._aligned_with(text, start, end)

    def _copy_of(self, text: str, start: int, end: int) -> Span | None:
        """Most stretches are written just as they read, and as often. Then the third copy is the third copy."""
        stretch = text[start:end]
        if not stretch or self._written.count(stretch) != text.count(stretch):
            return None
        at = -len(stretch)
        for _ in range(text.count(stretch, 0, start) + 1):
            at = self._written.find(stretch, at + len(stretch))
        return (at, at + len(stretch)) if at >= 0 else None

    def _aligned_with(self, text: str, start: int, end: int) -> Span | None:
        visible = self._pieces[0]
        if len(text) * len(visible) > MOST_WORK:
            return None
        if text not in self._alignments:
            self._alignments[text] = Indel.opcodes(text, visible)
        same = [
            (theirs + max(start - ours, 0), theirs + min(end - ours, size))
            for ours, theirs, size in self._alignments[text].as_matching_blocks()
            if ours < end and start < ours + size
        ]
        return (self._as_written(same[0][0]), self._as_written(same[-1][1] - 1) + 1) if same else None

    def _as_written(self, at: int) -> int:
        _, visible_starts, written_starts = self._pieces
        piece = bisect_right(visible_starts, at) - 1
        return written_starts[piece] + at - visible_starts[piece]

    @cached
    def _pieces(self) -> tuple[str, list[int], list[int]]:
        """The source with a space for each run of markup, and where each piece starts in that and in the source."""
        pieces = MARKUP.split(self._written)
        visible_starts = accumulate((len(piece) + 1 for piece in pieces[::2]), initial=0)
        return " ".join(pieces[::2]), list(visible_starts), list(accumulate(map(len, pieces), initial=0))[::2]
