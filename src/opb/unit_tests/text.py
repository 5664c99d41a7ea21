"""Folded text, and what each of its characters may do in a match: be skipped, be edited, begin or end a word."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain

import regex

from opb.document.fold import FEW, LOWERS, RAISES, Fold, rare_characters
from opb.document.marks import Span, unmark
from opb.unit_tests.reason import Spot
from opb.util.cached import cached

UNSPACED_SCRIPTS = ("Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan")
LONGEST_WORD = 40
BULLETS = "•●▪◦■‣"

# A text's shape has one ASCII character for each of its own, so that rules hold for every script at once:
# "Été 42 港" is "Aaa 00 h". In a number, "s" is its sign, "p" a point or comma, and "q" a slash or colon.
# ASCII punctuation and white space stand for themselves, and what no class here takes is "?".
SHAPES = {
    "0": r"\d",
    "h": r"(?=[\pL\pM])[ー" + "".join(rf"\p{{{script}}}" for script in UNSPACED_SCRIPTS) + "]",
    "A": r"\p{Lu}",
    "a": r"[\pL\pM]",
    "$": r"\p{Sc}",
    "%": "‰",
    "+": "±",
    "x": "[☒☐✓✗]",
    "b": f"[{BULLETS}]",
    "d": "[†‡§¶]",
}
ANY_SHAPE = regex.compile("|".join(f"({pattern})" for pattern in SHAPES.values()))


class _Shapes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        found = ANY_SHAPE.match(chr(code))
        self[code] = (
            list(SHAPES)[found.lastindex - 1] if found and found.lastindex else chr(code) if code < 128 else "?"
        )
        return self[code]


_SHAPE_OF = _Shapes()
_SHAPE_OF_BYTE = bytes(ord(_SHAPE_OF[code]) if code < 128 else code for code in range(256))


def _shape(text: str, rare: set[str]) -> str:
    """Translating bytes is many times quicker than characters, so it pays unless there are many `rare` ones."""
    if len(rare) > FEW:
        return text.translate(_SHAPE_OF)
    shape = text.encode().translate(_SHAPE_OF_BYTE).decode()
    for character in rare:
        shape = shape.replace(character, _SHAPE_OF[ord(character)])
    if shape.isascii():
        return shape
    # What is left is East Asian, and encoding makes a "?" of each.
    return shape.replace("?", "\0").encode("ascii", "replace").replace(b"?", b"h").replace(b"\0", b"?").decode()


# The rules below read shapes. Each choice begins with a plain character, which lets `re` skip ahead to it.
SIGN = r"-(?<![aA0%]-)(?=\$?\.?0)"
SEPARATOR = (
    r"\.(?<=0.)(?=0)|,(?<=0.)(?=0)|/(?<=0.)(?=0)|:(?<=0:)(?=00(?!0))"
    r"|/(?<=0 .)(?= 0)|/(?<=0.)(?= 0)|\.(?<=0 .)(?= 0)|,(?<=0 .)(?= 0)"  # text layers often space a number out as 3 . 5
)
LEADING_POINT = r"\.(?<![aA0.].)(?=0)"
PART_OF_NUMBER = re.compile(f"({SIGN}|{SEPARATOR}|{LEADING_POINT})")
# Those parts get a key and a shape of their own, so that the point of 3.5 is not the full stop of "3. 5".
IN_NUMBER = {
    "-": ("\x01", "s"),
    ".": ("\x02", "p"),
    ",": ("\x03", "p"),
    "/": ("\x04", "q"),
    ":": ("\x05", "q"),
    "leading": ("\x06", "p"),
}
AS_WRITTEN = bytes.maketrans(b"\x01\x02\x03\x04\x05\x06", b"-.,/:.")

WORDS_AND_SPACES = bytes.maketrans(b"A0\n\r", b"aa  ")
SPACE_BESIDE_NO_DIGIT = re.compile(r" (?:(?<!0 )|(?!0))")
NUMBER = re.compile("0[0p]++")
LISTING_COMMA = re.compile(IN_NUMBER[","][0] + r"(?!\d{3})")  # in a key
YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d ?\Z")
NUMBER_WITH_UNIT = re.compile(r"(?<![\w.])\d[\d.,]*+(?=[a-zA-Zμ]{2}|[mgshlLVAWKJNΩ])")
NO_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())
COMBINING = regex.compile(r"\pM")
GRAPHEME = regex.compile(r"(?![\0-\x7f]{2})\X")
LETTER_SPACED = re.compile(r"[A0](?<![aA0p].)(?:(?<=A)(?: A){2,}|(?<=0)(?: 0){2,})(?![aA0p])")
LINE_END_HYPHEN = re.compile(r"-(?<=[aA]-)[ \r](?:(?=a)|(?<=AA-.)(?=A))")
DIGIT_GROUP = re.compile(r" 000(?<=0 000)(?!0)")
# Raised marks such as (2), 2), a) and *1.
NO_EXPONENT = re.compile(r"(?:[a(\[]?(?:0{1,2}(?:[p,]0{1,2})*+|a)[)\]],?)++|a?[*?hd]0{1,2}")
LIST_MARKER = re.compile(r"(?:[-*b]|0{1,4}[.)]|\(0{1,3}\)) ")
LINE_MARKER = re.compile(f"\n{LIST_MARKER.pattern}")
# What belongs to a word beside its letters and digits: apostrophes, line-end hyphens, and what a number carries.
IN_WORD = re.compile(
    rf"'(?<=[aA]')(?=[aA])|'(?<=0')(?=0)|{LINE_END_HYPHEN.pattern}| p(?<=0 p) "
    r"|\+(?<![aA0%].)(?=\$?p?0)|\$(?<![aA].)(?=s?p?0)|%(?<=0%)"
)
# No edit touches a number with its parts, signs and glued letters, a mark that parts two numbers, or a check box.
FIXED = re.compile(r"0[aA0]*+(?: ?[%$]|[,;.:](?= ?0)|\.(?=[aA])| -(?= 0))?|s|p|q|x|\$(?=[ sp]?0)|\+(?=[p$]?0)")
NOTE_SYMBOL = re.compile(r"[*d](?<=[aA0h].)[*d]{0,2}(?![*aA0h])")
CITATION = re.compile(r"\[0+(?: ?[-,;p] ?0+)*+\]")


class Text:
    """A page, or something wanted of it. `chars`, `key` and `shape` line up, character for character.

    A row answers one question for each position, with a `1` or a `0`. The matcher reads slices of rows as bit masks.
    """

    def __init__(self, marked: str, fold: Fold) -> None:
        self.chars, self.spans = unmark(fold.normal(marked))
        self._rare = rare_characters(self.chars)
        self.shape = _shape(self.chars, self._rare)
        self.key = fold.caseless(self.chars).replace("\n", " ").replace("\r", " ")  # what is compared
        if "0" in self.shape and len(pieces := PART_OF_NUMBER.split(self.shape)) > 1:
            self._mark_parts_of_numbers(pieces)

    def _mark_parts_of_numbers(self, pieces: list[str]) -> None:
        """`pieces` is the shape, split at each part of a number."""
        key: list[str] = []
        at = 0
        for index in range(1, len(pieces), 2):
            end = at + len(pieces[index - 1])
            is_leading = pieces[index] == "." and self.shape[end - 1 : end] != "0" and self.shape[end + 1] == "0"
            part, pieces[index] = IN_NUMBER["leading" if is_leading else pieces[index]]
            key += (self.key[at:end], part)
            at = end + 1
        self.key, self.shape = "".join(key) + self.key[at:], "".join(pieces)

    def __len__(self) -> int:
        return len(self.chars)

    def find(self, rule: re.Pattern[str]) -> list[Span]:
        return [found.span() for found in rule.finditer(self.shape)]

    def row(self, spans: Iterable[Span]) -> bytearray:
        """A `1` for each position in one of the spans and a `0` for each other, the text's end included."""
        row = bytearray(b"0") * (len(self.chars) + 1)
        for start, end in spans:
            row[start:end] = b"1" * (end - start)
        return row

    def trim(self, start: int, end: int) -> Span:
        key = self.key
        if start < end <= len(key) and key[start] != " " != key[end - 1]:
            return start, end
        stretch = key[start:end]
        start += len(stretch) - len(stretch.lstrip(" "))
        return start, start + len(stretch.strip(" "))

    def lines(self, start: int, end: int) -> list[Span]:
        return [found.span() for found in re.compile(r"[^\n\r]+").finditer(self.chars, start, end)]

    def quote(self, start: int, end: int) -> str:
        return quote(self.chars[start:end])

    def spot(self, start: int, end: int) -> Spot:
        return Spot(self.chars, start, end)

    @cached
    def letters(self) -> str:
        """Its ASCII letters alone, where a word is whole however it was spaced or hyphenated."""
        return self.key.encode("ascii", "ignore").translate(None, NO_LETTERS).decode()

    @cached
    def unspaced(self) -> str:
        return self.key.replace(" ", "")

    @cached
    def note_symbols(self) -> list[Span]:
        return self.find(NOTE_SYMBOL) if "*" in self.shape or "d" in self.shape else []

    @cached
    def letter_spaced(self) -> list[Span]:
        return self.find(LETTER_SPACED) if "A A A" in self.shape or "0 0 0" in self.shape else []

    @cached
    def free_spaces(self) -> bytes:
        """The row of spaces that do not part two words or numbers."""
        plain = self.shape.encode().translate(WORDS_AND_SPACES)  # replaced twice below, since `a a a` overlaps
        row = bytearray(plain.replace(b"a a", b"aaa").replace(b"a a", b"aaa").translate(row_table(" ")))
        for start, end in self.letter_spaced:
            row[start:end] = row_of(self.shape[start:end], " ")
        for start, _ in self.spans["sup"]:
            if self.shape[start - 1 : start] == " ":
                row[start - 1] = ord("1")
        for start, end in self.spans["thousands"]:
            row[start:end] = b"1" * (end - start)
        for start, end in self.spans["math"]:
            for space in SPACE_BESIDE_NO_DIGIT.finditer(self.shape, start, end):
                row[space.start()] = ord("1")
        return bytes(row)

    @cached
    def spaceless(self) -> bytearray:
        """The row of positions at which a space may be wanted and none written, as in and around `$12kN$`."""
        row = self.row((start, end + 1) for start, end in self.spans["math"] + self.spans["sup"])
        for start, end in self.find(NUMBER) if b"1" in row else []:
            row[start + 1 : end] = b"0" * (end - start - 1)
        for at in self._after_commas_in_math:
            row[at] = ord("1")
        return row

    def fixed(self, start: int, end: int) -> bytearray:
        """A part of the row of what no edit may touch. Only the text around that part is read."""
        first = max(start - 2 * LONGEST_WORD, 0)
        shape = self.shape[first : end + 2 * LONGEST_WORD]
        row = bytearray(b"0") * len(shape)
        for found in chain(FIXED.finditer(shape), NOTE_SYMBOL.finditer(shape) if self.note_symbols else ()):
            at, stop = found.span()
            if shape[at] == "0" and shape[at - 1 : at] in ("a", "A") and first + at not in self.glued_notes:
                before = shape[max(at - LONGEST_WORD, 0) : at]  # the letters of `H2O` before its digit
                at -= len(before) - len(before.rstrip("aA"))
            row[at:stop] = b"1" * (stop - at)
        return row[start - first : end - first]

    @cached
    def within_grapheme(self) -> bytearray:
        if not self._rare or not COMBINING.search("".join(self._rare)):
            return self.row([])
        clusters = (found.span() for found in GRAPHEME.finditer(self.chars))
        return self.row((start + 1, end) for start, end in clusters if end > start + 1)

    @cached
    def within_word(self) -> bytearray:
        """The row of positions at which no match begins or ends."""
        words = row_of(IN_WORD.sub(lambda part: "a" * len(part[0]), self.shape), "aA0sp")
        row = bytearray(b"0" + words + b"0").replace(b"01", b"00")[1:]  # all but each word's first character
        for start, end in self.spans["marker"]:
            row[start + 1 : end] = b"1" * (end - start - 1)
        for start, end in self.spans["thousands"]:
            row[start] = row[end] = ord("1")
        for start, end in self.spans["math"]:  # a word may be glued to math
            if self.shape[max(start - 2, 0) : start] in ("aa", "Aa"):
                row[start] = ord("0")
            if self.shape[end : end + 2] in ("aa", "Aa"):
                row[end] = ord("0")
            for number in NUMBER_WITH_UNIT.finditer(self.chars, start, end):
                row[number.end()] = ord("0")
        for start in self.glued_notes:
            row[start] = ord("1")
        for start, _ in self.spans["sub"]:
            if self.shape[start : start + 1] != "0" and self.chars[start : start + 1] != LOWERS:
                row[start] = ord("0")
        return row

    @cached
    def glued_notes(self) -> set[int]:
        """Where an exponent or a footnote mark begins right after something else."""
        return {
            start
            for start, end in self.spans["sup"]
            if 0 < start < end and " " not in self.key[start - 1 : start + 1] and self.shape[start - 1] != "h"
        }

    @cached
    def may_be_stop(self) -> bytearray:
        """The row of points and commas between digits that need not be part of a number."""
        return self.row((end - 1, end) for end in (*self.glued_notes, *self._after_commas_in_math))

    @cached
    def _after_commas_in_math(self) -> list[int]:
        return [comma.end() for span in self.spans["math"] for comma in LISTING_COMMA.finditer(self.key, *span)]

    @cached
    def in_math(self) -> bytearray:
        return self.row(self.spans["math"])

    @cached
    def raised(self) -> bytearray:
        """The row of positions at which something raised begins."""
        return self.row((start, start + 1) for start, end in self.spans["sup"] if start < end)

    @cached
    def written_markers(self) -> list[Span]:
        """The bullets and numbers that open a line."""
        lines = "\n" + self.shape.replace("\r", "\n")
        at_starts = [(found.start(), found.end() - 1) for found in LINE_MARKER.finditer(lines)]
        after_drawn = (LIST_MARKER.match(self.shape, end) for _, end in self.spans["marker"])
        return sorted(at_starts + [marker.span() for marker in after_drawn if marker])

    @cached
    def apart(self) -> bytearray:
        """The row of digits that may or may not continue the number before them: `1 9 9 5`, `312 400`."""
        groups = (found.span() for found in DIGIT_GROUP.finditer(self.shape) if self._groups_thousands(found.start()))
        return self.row([*self.letter_spaced, *((start + 1, start + 2) for start, _ in groups)])

    def _groups_thousands(self, space: int) -> bool:
        return re.search(r"(?<![0p])0{1,3}\Z", self.shape[max(space - 4, 0) : space]) is not None

    @cached
    def unmeant(self) -> bytearray:
        """The row of what fills no field or cell: struck text and list markers."""
        return self.row(self.spans["strike"] + self.spans["marker"] + self.written_markers)

    @cached
    def styled(self) -> bytearray:
        """The row of what markup makes optional or fixed."""
        return self.row(self.spans["strike"] + self.spans["marker"] + self.spans["sup"] + self.spans["math"])

    @cached
    def loose(self) -> list[Span]:
        """What a match may leave out on either side."""
        spans = self.spans["marker"] + self.spans["optional"]
        for start, end in self.find(LINE_END_HYPHEN):
            spans += [(start, end), (start, start + 1)]
        return spans

    @cached
    def optional(self) -> list[Span]:
        """What a match may leave out of an output, in order."""
        spans = self.loose + self.written_markers + self.note_symbols + list(self._raised_notes())
        for start, end in self.find(CITATION):
            spans += [(start, end), (start, start + 1), (end - 1, end)]
        for struck in self.spans["strike"]:
            start, end = self.trim(*struck)
            spans += [(start, end), (start - (self.key[start - 1 : start] == " "), end)]
            spans.append((start, end + (self.key[end : end + 1] == " ")))
        return sorted({(start, end) for start, end in spans if start < end})

    def has_optional_in(self, start: int, end: int) -> bool:
        return bisect_left(self.optional, (start, 0)) < bisect_left(self.optional, (end, 0))

    def _raised_notes(self) -> Iterator[Span]:
        """The raised stretches that may be footnote marks, and so are no exponents."""
        for start, end in self.spans["sup"]:
            end = self.trim(start, end)[1]
            note = self.shape[start:end]
            before, after = self.shape[max(start - 12, 0) : start], self.shape[end : end + 3]
            spaced, before = not before or before[-1].isspace(), before.rstrip(" ")
            if spaced and re.match("[aA0]", after):
                is_note = re.match("[aA]{3}", after) is not None  # it leads a word, as under a footnote's rule
            elif not before or before[-1].isspace():
                is_note = False
            elif NO_EXPONENT.fullmatch(note) or YEAR.search(self.chars, max(start - 5, 0), start):
                is_note = True
            elif before[-1] == "0":  # 5* and 12ᵃ have a mark; 10³, 2ⁿ and 1ˢᵗ do not
                is_letter = re.search("p0+$", before) or re.fullmatch("[a-h](?:, ?[a-h])*", self.key[start:end])
                is_note = "0" not in note and bool(note.strip("aA") or is_letter)
            elif re.search(r"(?<![aA0])0+ [aA]{1,3}$", before) and note.isdigit():  # a unit's power, as in 5 km²
                is_note = False
            else:
                is_note = not re.match("[aA0]", after) and not re.match("[-s]0", note)
            if is_note:
                yield start, end


def as_written(key: str) -> str:
    """A key in which the parts of numbers are plain signs again."""
    return key.encode().translate(AS_WRITTEN).decode()


def row_of(text: str, members: str) -> bytes:
    """A `1` for each character that is one of some ASCII characters, and a `0` for each other."""
    return text.encode("ascii", "replace").translate(row_table(members))


@cache
def row_table(members: str) -> bytes:
    table = bytearray(b"0") * 256
    for member in members.encode():
        table[member] = ord("1")
    return bytes(table)


def quote(text: str, limit: int = 160) -> str:
    """No straight quotation mark stays inside, so that a reason's quotations can be told from its own words."""
    text = " ".join(text[: 2 * limit].split()).replace('"', "”").replace(RAISES, "^").replace(LOWERS, "_")
    return f'"{text if len(text) <= limit else text[: limit - 1] + "…"}"'
