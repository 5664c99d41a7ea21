"""The matcher behind every text comparison.

It is Wu and Manber's search with errors, turned on its side: a Python integer holds one bit for each position of the
output, and each character of the wanted text advances all candidate matches at once. So the work is the wanted
text's length, times its budget, times a few operations on integers as long as the output.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

from rapidfuzz import process
from rapidfuzz.distance import LCSseq

from opb.document.fold import LOWERS, RAISES
from opb.document.marks import Span
from opb.unit_tests.text import BULLETS, IN_NUMBER, Text, row_of, row_table
from opb.util.cached import cached

MAX_SKIPS = 16  # optional stretches in a row
ARABIC_VOWELS = dict.fromkeys(range(0x64B, 0x653))  # an output may leave them out
CAPITAL_I = "Ｉ"  # a wanted I, which in Turkish is the capital of ı
# Letters that another character may match, as the quick check reads them.
NOT_SURE = str.maketrans("ıİ" + CAPITAL_I, "iii", RAISES + LOWERS)
ANCHOR = re.compile(f"[a-zA-Z]{{2,}}|[^\\W\\d\0-\x7fıİ{RAISES}{LOWERS}]")
REACH = 100  # characters that a match may skip, beyond its own length
TICKED = "☒■●"  # the last two are bullets as well, so the fold keeps them apart
STAND_INS = {"●": "•", "✓": "√", "✗": "×"}  # what LaTeX has for these
LINE_BULLET = re.compile(r"[-*b](?<![^\n\r].)(?= )")
NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
DIGITS = re.compile(r"\d+")
BESIDE_NUMBER = re.compile("[$%]")


# One grapheme of a wanted text: its key, whether it is optional, whether it is fixed, and what must stand right before
# it in the output (a key of `Stretch._after`).
Unit = tuple[str, int, int, str | None]
AS_TRUTH = bytes.maketrans(b"01", b"\0\1")


class Wanted:
    """A text to look for, and the edits that a match may spend."""

    def __init__(self, text: Text, budget: int = 0, is_number: bool = False, written: str = "") -> None:
        self.written = written or text.chars
        self.text, self.budget, self.is_number = text, budget, is_number
        self.start, self.end = text.trim(0, len(text))
        self.key = text.key[self.start : self.end]
        self._has_optional = bool(text.spans["marker"] or text.spans["optional"])

    @cached
    def units(self) -> list[Unit]:
        text, start, end, yes = self.text, self.start, self.end, ord("1")
        keys = list(text.key)
        follows: list[str | None] = [None] * len(keys)
        for at in _copies("0", text.shape):
            if text.apart[at] != yes:
                follows[at] = "digit" if text.shape[at - 1 : at] == "0" else "no digit"
        for at in [*text.glued_notes, *(at for at, _ in text.note_symbols)]:
            follows[at] = "no space"
        for at in _copies("I", text.chars):
            keys[at] = CAPITAL_I if keys[at] == "i" else "I"
        for inside in reversed(list(re.finditer(b"1", text.within_grapheme[:end]))):
            if (at := inside.start()) > start:
                keys[at - 1], keys[at] = text.key[at - 1] + keys[at], ""
        optional = bytearray(text.free_spaces)
        for first, last in text.loose:
            optional[first:last] = b"1" * (last - first)
        fixed = text.fixed(0, end).translate(AS_TRUTH)
        units = list(zip(keys, optional.translate(AS_TRUTH), fixed, follows, strict=False))[start:]
        return [unit for unit in units if unit[0]] if "" in keys else units

    @cached
    def numbers(self) -> list[str]:
        """Its runs of digits, which no edit touches."""
        return [] if self._has_optional or "0" not in self.text.shape else DIGITS.findall(self.key)

    @cached
    def letters(self) -> str:
        """The plain letters and digits that a match has to have, or pay for."""
        text = self.text
        if self._has_optional or (not self.key.isascii() and b"1" in text.within_grapheme):
            needed = "".join(key for key, optional, _, _ in self.units if not optional and key.isalnum())
        else:
            needed = NOT_ALPHANUMERIC.sub("", self.key)
        return needed if needed.isascii() else needed.translate(NOT_SURE)

    @cached
    def anchors(self) -> list[str]:
        """Parts that one edit can spoil only one of: ASCII words, the longest first, and letters of other scripts."""
        if self._has_optional:
            return []
        return sorted(dict.fromkeys(ANCHOR.findall(self.key)), key=len, reverse=True)[: 3 * self.budget + 6]

    def may_be_in(self, key: str) -> bool:
        """A quick no for most text that holds no match."""
        return LCSseq.similarity(self.letters, surely(key)) >= len(self.letters) - self.budget

    def may_be_in_which(self, keys: list[str]) -> list[int]:
        """As `may_be_in`, for many keys that `surely` has read."""
        least = max(len(self.letters) - self.budget, 0)
        found = process.extract(self.letters, keys, scorer=LCSseq.similarity, score_cutoff=least, limit=None)
        return sorted(index for _, _, index in found)

    def passes_on_nothing(self) -> bool:
        needed = [fixed for _, optional, fixed, _ in self.units if not optional]
        return len(needed) <= self.budget and not any(needed)


def surely(key: str) -> str:
    """A key as `Wanted.letters` reads it."""
    return key.replace("İ", "i").replace("ı", "i")


def _bits(row: bytes | bytearray) -> int:
    return int(row[::-1] or b"0", 2)


def _copies(part: str, text: str) -> Iterator[int]:
    at = -1
    while (at := text.find(part, at + 1)) >= 0:
        yield at


def positions(bits: int) -> Iterator[int]:
    return (one.start() for one in re.finditer("1", f"{bits:b}"[::-1]))


class Stretch:
    """A part of an output, ready to be searched. Bit n of each mask is about the position `start + n`."""

    def __init__(self, text: Text, start: int = 0, end: int | None = None) -> None:
        self.text, self.start = text, start
        self.end = len(text) if end is None else end
        self.key = text.key[start : self.end]
        self._masks: dict[str, int] = {}
        self._skips: dict[bool, tuple[int, dict[int, int]]] = {}

    def contains(self, wanted: Wanted, start: int = 0) -> bool:
        return self.literal(wanted, start) is not None or self.first_end(wanted, start) is not None

    def literal(self, wanted: Wanted, start: int = 0, end: int | None = None) -> Span | None:
        """The first match from `start` on that needs no edit and no skip. Most matches are such, and quick to find."""
        text = self.text
        at = text.key.find(wanted.key, max(start, self.start), end or self.end)
        if at < 0:
            return None
        end = at + len(wanted.key)
        inside = text.within_word[at], text.within_word[end], text.within_grapheme[at], text.within_grapheme[end]
        return None if ord("1") in inside else (at, end)

    def first_end(self, wanted: Wanted, start: int = 0) -> int | None:
        """Where the earliest match from `start` on ends."""
        for window in self._windows(wanted):
            if start < window.end and (end := window._first_end(wanted, start)) is not None:
                return end
        return None

    def _windows(self, wanted: Wanted) -> Iterator["Stretch"]:
        """The parts in which a match can lie. With one anchor more than the budget, it has one of them unspoilt."""
        text, key = self.text, self.key
        if text.spans["strike"]:
            yield self
            return
        for number in wanted.numbers:
            if number not in key and number not in text.unspaced:
                return
        chosen = self._rarest_anchors(wanted) if len(key) >= 8 * REACH and "ı" not in key and "İ" not in key else []
        if len(chosen) <= wanted.budget:
            if wanted.may_be_in(key):
                yield self
            return
        reach = 2 * len(wanted.key) + REACH
        windows: list[list[int]] = []
        for at in sorted(at for anchor in chosen for at in _copies(anchor, key)):
            if windows and at - reach <= windows[-1][1]:
                windows[-1][1] = at + reach
            else:
                windows.append([at - reach, at + reach])
        for first, last in windows:
            if wanted.may_be_in(key[max(first, 0) : last]):
                yield Stretch(text, self.start + max(first, 0), min(self.start + last, self.end))

    def _rarest_anchors(self, wanted: Wanted) -> list[str]:
        """Those that the text never has in pieces, unless they are too common to be of use."""
        text, key = self.text, self.key
        counts = {anchor: (text.letters if anchor.isascii() else key).count(anchor) for anchor in wanted.anchors}
        by_count = sorted(counts, key=counts.__getitem__)
        plain = (anchor for anchor in by_count if not counts[anchor] or text.key.count(anchor) >= counts[anchor])
        chosen = list(islice(plain, wanted.budget + 1))
        return chosen if sum(map(counts.__getitem__, chosen)) <= 20 else []

    def _first_end(self, wanted: Wanted, start: int) -> int | None:
        ends = self.ends(wanted, self.edges & -(1 << max(start - self.start, 0))) & self.edges
        return self.start + (ends & -ends).bit_length() - 1 if ends else None

    def opens_with(self, wanted: Wanted) -> bool:
        return self.ends(wanted, 1) & self.edges != 0

    def matches(self, wanted: Wanted) -> Iterator[Span]:
        """As many matches as fit without overlap, from left to right."""
        taken = self.start
        for end in (end for window in self._windows(wanted) for end in window._all_ends(wanted)):
            taken = max(taken, end - 3 * len(wanted.key) - REACH) if not self.text.spans["strike"] else taken
            found = self.literal(wanted, max(taken, end - len(wanted.key)), end)
            if not found and wanted.may_be_in(self.text.key[taken:end]):
                found = Stretch(self.text, taken, end)._closing_match(wanted)
            if found:
                yield found
                taken = end

    def _all_ends(self, wanted: Wanted) -> Iterator[int]:
        return (self.start + end for end in positions(self.ends(wanted, self.edges) & self.edges))

    def _closing_match(self, wanted: Wanted) -> Span | None:
        """The shortest match that reaches this stretch's end."""
        size = len(self.key)
        too_late = bisect_left(range(size), True, key=lambda at: not self.ends(wanted, self.edges & -(1 << at)) >> size)
        return (self.start + too_late - 1, self.end) if too_late else None

    def ends(self, wanted: Wanted, starts: int) -> int:
        """The positions at which a match can end, given those at which it may begin."""
        skippable, skips = self._skips_for(wanted)
        within, editable = self.within_grapheme, self.editable if wanted.budget else 0

        def step(reached: int) -> int:
            """Over one grapheme. Adding `within` carries each bit across the marks that follow a letter."""
            return ((reached << 1) + within) & ~within if within else reached << 1

        def skip(reached: int) -> int:
            new = reached & skippable
            for _ in range(MAX_SKIPS if new else 0):
                landed = 0
                for length, places in skips.items():
                    landed |= (new & places) << length
                new = landed & ~reached & skippable
                reached |= landed
                if not new:
                    break
            return reached

        # rows[n] has the positions that the units so far reach with at most n edits.
        rows = [skip(starts)]
        for _ in range(min(wanted.budget, len(wanted.key) + len(self.key))):
            rows.append(skip(rows[-1] | step(rows[-1] & editable)))
        earlier, swappable = rows, 0  # the rows before the last unit, and where that unit stands in the output
        masks = self._masks
        for key, optional, fixed, follows in wanted.units:
            here = masks[key] if key in masks else self._mask(key)
            if follows:
                here &= self._after[follows]
            if len(rows) == 1 and not swappable:  # no edit is left to spend, as with most tests from the start
                row = rows[0]
                reached = step(row & here) if within else (row & here) << 1
                if optional or key == " ":
                    reached |= row if optional else row & self.spaceless
                if not reached:
                    return 0
                earlier = rows = [skip(reached) if reached & skippable else reached]
                continue
            replaceable = 0 if fixed else self._replaceable(key) if key in " -" else self._editable_solid
            new_rows, cheaper, cheaper_after, cheaper_before = [], 0, 0, 0  # rows with one edit less
            for row, row_before in zip(rows, earlier):  # noqa: B905 - a keyword would slow this loop down
                # The output has this unit, or another in its place, or one more after it; or it lacks this one.
                moving = row & here | cheaper & replaceable | cheaper_after & editable
                if swappable and (first := cheaper_before & here & replaceable):
                    moving |= step(first) & swappable
                reached = step(moving) if within else moving << 1
                if cheaper or cheaper_after:
                    reached |= cheaper_after if fixed else cheaper_after | cheaper
                if optional:
                    reached |= row
                elif key == " ":
                    reached |= row & self.spaceless
                cheaper, cheaper_before = row, row_before
                cheaper_after = skip(reached) if reached & skippable else reached
                new_rows.append(cheaper_after)
            if not cheaper_after:
                return 0
            earlier, rows, swappable = rows, new_rows, here & replaceable
            if not earlier[0] and not rows[0]:  # nothing gets this far so cheaply
                earlier, rows = earlier[1:], rows[1:]
        return rows[-1]

    def _replaceable(self, key: str) -> int:
        """What one edit may put in the place of a space or a hyphen. Only a hyphen can become a space."""
        return self.editable & self._mask("-") if key == " " else self.editable

    @cached
    def _editable_solid(self) -> int:
        return self.editable & ~self._mask(" ")

    @cached
    def _after(self) -> dict[str, int]:
        """The places by what stands before them, so that edits cannot join two numbers or split one."""
        digit = _bits(row_of(self.text.shape[self.start : self.end], "0")) << 1
        apart = _bits(self.text.apart[self.start : self.end])
        raised = _bits(self.text.raised[self.start : self.end])
        return {"digit": digit | apart, "no digit": ~digit, "no space": ~(self._mask(" ") << 1) | raised}

    def _mask(self, grapheme: str) -> int:
        """Where the output has a grapheme."""
        if grapheme not in self._masks:
            self._masks[grapheme] = self._grapheme_mask(grapheme)
        return self._masks[grapheme]

    def _grapheme_mask(self, grapheme: str) -> int:
        if grapheme == CAPITAL_I:
            return self._mask("i") | self._character_mask("ı")
        within, mask = self.within_grapheme, self._character_mask(grapheme[0])
        if within or len(grapheme) > 1:
            mask &= ~within & ~(within >> len(grapheme))
            for offset, character in enumerate(grapheme[1:], 1):
                mask &= self._character_mask(character) >> offset
        elif grapheme.isalnum() and grapheme not in "iıİ" + RAISES:
            return mask
        if grapheme in STAND_INS:
            mask |= self._character_mask(STAND_INS[grapheme]) & _bits(self.text.in_math[self.start : self.end])
        if grapheme in TICKED:  # with no empty box beside it, one that opens a line is a bullet
            mask |= sum(map(self._character_mask, TICKED)) & (-1 if "☐" in self.text.key else ~self._line_bullets)
        if grapheme == RAISES:  # `2020[12]` has the same note as `2020¹²`
            return mask | self._character_mask("[")
        if grapheme == "ı":  # its capital folds to i
            return mask | _bits(row_of(self.text.chars[self.start : self.end], "I"))
        if grapheme == "İ":  # Turkish has this capital for i
            return mask | _bits(row_of(self.text.chars[self.start : self.end], "i"))
        if grapheme == "i":
            return mask | self._character_mask("İ")
        if grapheme in BULLETS + "-*":  # at a line's start, any bullet serves
            return mask | self._line_bullets
        if grapheme in (".", ","):  # in "2020.¹²" or $[0,1]$ it looks like a number's separator, and is none
            return mask | self._mask(IN_NUMBER[grapheme][0]) & _bits(self.text.may_be_stop[self.start : self.end])
        lenient = grapheme.translate(ARABIC_VOWELS)
        return mask | self._mask(lenient) if lenient and lenient != grapheme else mask

    @cached
    def _line_bullets(self) -> int:
        bullets = LINE_BULLET.finditer(self.text.shape, self.start, self.end)
        return sum(1 << (bullet.start() - self.start) for bullet in bullets)

    def _character_mask(self, character: str) -> int:
        if character not in self.key:
            return 0
        if not character.isascii() and self.key.count(character) < 8:
            return sum(1 << at for at in _copies(character, self.key))
        if character.isascii() and character != "?":
            return int(self._backwards.translate(row_table(character)), 2)
        return _bits(row_of(self.key.replace(character, "\0"), "\0"))

    @cached
    def _backwards(self) -> bytes:
        """The key in the order of a mask's digits, with a `?` for what is not ASCII."""
        return self.key.encode("ascii", "replace")[::-1]

    def _skips_for(self, wanted: Wanted) -> tuple[int, dict[int, int]]:
        """Where an optional stretch begins: in all, and for each length."""
        if wanted.is_number not in self._skips:
            optional = self.text.optional
            spans = optional[bisect_left(optional, (self.start, 0)) : bisect_left(optional, (self.end, 0))]
            if wanted.is_number:
                spans += [found.span() for found in BESIDE_NUMBER.finditer(self.text.shape, self.start, self.end)]
            skips = {1: _bits(self.text.free_spaces[self.start : self.end])}
            for start, end in spans:
                length = min(end, self.end) - start
                skips[length] = skips.get(length, 0) | 1 << (start - self.start)
            anywhere = 0
            for places in skips.values():
                anywhere |= places
            self._skips[wanted.is_number] = anywhere, skips
        return self._skips[wanted.is_number]

    @cached
    def within_grapheme(self) -> int:
        return _bits(self.text.within_grapheme[self.start : self.end]) & ~1

    @cached
    def spaceless(self) -> int:
        text = self.text
        return _bits(text.spaceless[self.start : self.end]) if text.spans["math"] or text.spans["sup"] else 0

    @cached
    def editable(self) -> int:
        return ~_bits(self.text.fixed(self.start, self.end)) & ((1 << len(self.key)) - 1)

    @cached
    def edges(self) -> int:
        within_word = _bits(self.text.within_word[self.start : self.end + 1])
        return ~(within_word | self.within_grapheme) & ((2 << len(self.key)) - 1)


def equals(wanted: Wanted, text: Text, start: int, end: int) -> bool:
    """Whether the whole of a stretch, such as a cell, is a match."""
    key = text.key[start:end]
    if key == wanted.key:
        return True
    if not key or not wanted.may_be_in(key):
        return False
    surplus = sum(map(str.isalnum, key)) - sum(map(str.isalnum, wanted.key)) - wanted.budget
    if surplus > 0 and not text.has_optional_in(start, end):
        return False
    whole = Stretch(text, start, end)
    for at in (start, end - 1):
        if text.shape[at] in "$%":  # often printed once for a column, and written into each cell
            whole.editable |= 1 << (at - start)
    return whole.ends(wanted, 1) >> len(key) == 1
