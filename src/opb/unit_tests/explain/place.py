"""From a stretch of the normal form back to the characters that the parser wrote."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate, islice

from rapidfuzz.distance import Indel

from opb.document.marks import Span
from opb.unit_tests.reason import Spot
from opb.unit_tests.text import quote

NEAR = 300  # characters, within which landmarks are sought
MOST_WORK = 100_000_000  # the product of two lengths that are aligned; a bit of memory for each
# What a source has that its text lacks, and that could be taken for that text.
MARKUP = re.compile(
    r"((?:</?[a-zA-Z!|][^<>]*+>|!\[[^\[\]]*+\]\([^()]*+\)|\]\([^()\s]*+\)|\\[a-zA-Z]++|&#?\w++;| {2,}+|-{4,}+)++)"
)
WORD = re.compile(r"[^\W_]{3,12}")


class Source:
    """An output as it was written."""

    def __init__(self, written: str) -> None:
        self._written = written

    def find(self, spot: Spot) -> Span | None:
        """Words before and after the stretch are found as they are. What lies between them is aligned."""
        text, start, end = spot
        if start >= end:
            return None
        if (at := self._copy_of(text, start, end)) is not None:
            return at, at + end - start
        backwards = WORD.finditer(text[max(start - NEAR, 0) : start][::-1])
        before = ((start - word.end(), start - word.start()) for word in backwards)
        first, written_first = self._landmark(text, before) or (0, 0)
        after = (word.span() for word in WORD.finditer(text, end, end + NEAR))
        last, written_last = self._landmark(text, after) or (len(text), len(self._written))
        found = _aligned(text[first:last], start - first, end - first, self._written[written_first:written_last])
        return found and (written_first + found[0], written_first + found[1])

    def _landmark(self, text: str, words: Iterable[Span]) -> tuple[int, int] | None:
        """Where the first of some words that can be found starts, in the text and as it was written."""
        found = ((start, self._copy_of(text, start, end)) for start, end in islice(words, 8))
        return next(((start, at) for start, at in found if at is not None), None)

    def _copy_of(self, text: str, start: int, end: int) -> int | None:
        """Most stretches are written just as they read, and as often. Then the third copy is the third copy."""
        stretch = text[start:end]
        copies = self._written.count(stretch)
        if not copies or copies != text.count(stretch):
            return None
        at = -len(stretch)
        for _ in range(text.count(stretch, 0, start) + 1):
            at = self._written.find(stretch, at + len(stretch))
        return at if at >= 0 else None


def quoting_as_written(why: str, spot: Spot, written: str) -> str:
    """A reason quotes the normal form, where `，` is `,`. Unless markup is in the way, quote what was written."""
    normal = quote(spot.text[spot.start : spot.end])
    before, found, after = why.partition(f"nearest {normal}")
    is_plain = not re.search(r"[<>|*_$&\\\[]", written) and abs(len(written) - (spot.end - spot.start)) < 10
    return f"{before}nearest {quote(written)}{after}" if found and is_plain else why


def _aligned(text: str, start: int, end: int, written: str) -> Span | None:
    pieces = MARKUP.split(written)
    visible = " ".join(pieces[::2])  # with a space for each run of markup
    if len(text) * len(visible) > MOST_WORK:
        return None
    same = [
        (theirs + max(start - ours, 0), theirs + min(end - ours, size))
        for ours, theirs, size in Indel.opcodes(text, visible).as_matching_blocks()
        if ours < end and start < ours + size
    ]
    visible_starts = list(accumulate((len(piece) + 1 for piece in pieces[::2]), initial=0))
    written_starts = list(accumulate(map(len, pieces), initial=0))[::2]

    def as_written(at: int) -> int:
        piece = bisect_right(visible_starts, at) - 1
        return written_starts[piece] + at - visible_starts[piece]

    return (as_written(same[0][0]), as_written(same[-1][1] - 1) + 1) if same else None
