"""Matching an equation: by its symbols and structure, as a whole expression, in math or in plain text."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from functools import cache, lru_cache
from itertools import accumulate

from opb.document import latex
from opb.document.fold import INVISIBLE, compatible, mark_scripts, one_of_each_family, rare_characters, respell
from opb.document.latex import CELL, FONTS, GAP, THIN
from opb.document.marks import CLOSE, MARKS, OPEN
from opb.unit_tests.reason import Spot
from opb.util.cached import cached

SUP, SUP_END, SUB, SUB_END = OPEN["sup"], CLOSE["sup"], OPEN["sub"], CLOSE["sub"]
SCRIPT_MARKS = SUP + SUP_END + SUB + SUB_END

SYNONYMS = {
    "∥": "||",
    "‖": "||",
    '"': "''",
    "≔": ":=",
    "⟂": "⊥",
    "ħ": "ℏ",
    "···": "⋯",
    **{SUP + transpose + SUP_END: SUP + "T" + SUP_END for transpose in ("⊤", "⊺", "T" + latex.SANS)},
}
FONT_NAMES = {"DOUBLE-STRUCK": latex.BLACKBOARD, "SCRIPT": latex.SCRIPT, "FRAKTUR": latex.FRAKTUR}
FONT_NAMES |= {"BLACK-LETTER": latex.FRAKTUR, "BOLD": latex.BOLD}
STYLED_LETTER = re.compile("[ℂ-ℽ\U0001d400-\U0001d7ff]")
OTHER_MARKS = re.compile(f"[{MARKS}](?<![{SCRIPT_MARKS}])")
UNSEEN = re.compile(f"{INVISIBLE.pattern}(?<![{FONTS}])")
SUP_THEN_SUB = re.compile(f"({SUP}[^{SCRIPT_MARKS}]*{SUP_END}|''{{0,3}})({SUB}[^{SCRIPT_MARKS}]*{SUB_END})")
WORD_AFTER_MATH = re.compile(rf"{CLOSE['math']}(?=-[^\W\d]{{3}}|['’]s\b)")  # the hyphen of $k$-means is no minus
WORD_GLUED_TO_MATH = re.compile(  # as in `$x$and` and `of$x$`
    rf"{CLOSE['math']}(?=[^\W\d_]{{2}}|[aIА-я] [^\W\d])"
    rf"|{OPEN['math']}(?:(?<=[^\W\d_]{{2}}.)|(?<=[a-z][.,:;].))"
)
SCRIPT_TEXT = re.compile(
    f"[{SUP}{SUB}][^{SCRIPT_MARKS}]*+|[{SUP_END}{SUB_END}][^{SCRIPT_MARKS}]*+(?=[{SUP_END}{SUB_END}])"
)
BOLD_LETTER, PLAIN_LETTER = re.compile(rf"\w(?={latex.BOLD})"), re.compile(rf"\w(?![{FONTS}])")
SPACED_WORD = re.compile(f"{THIN}([a-z]{{2,}}){THIN}")  # as in `\\mathrm{~and~}`
ROW_END = re.compile(r"\n[\n ]+")
FINAL_STOP = re.compile(rf"(?<=[^.])[.,;](?=[\s{latex.UNKNOWN}]*$)")

WIDE, WORD_SPACE = "\x01", " "  # what is left of `GAP`, and of a space in plain text
ARITHMETIC = "+-±∓×·⋅*/÷"


@cache
def _letter_and_font(letter: str) -> str:
    name = unicodedata.name(letter, "")
    font = next((font for word, font in FONT_NAMES.items() if word in name), "")
    return unicodedata.normalize("NFKC", letter) + font


class Symbols:
    """Marked text as one unspaced string of symbols, with its gaps kept aside."""

    def __init__(self, marked: str, equiv: tuple[tuple[str, ...], ...] = ()) -> None:
        rare = rare_characters(marked)
        sample = "".join(rare)
        if OPEN["math"] in rare:
            marked = WORD_GLUED_TO_MATH.sub(WIDE, WORD_AFTER_MATH.sub(WORD_SPACE, marked))
        if THIN in rare:
            marked = SPACED_WORD.sub(lambda word: WIDE + word[1] + WIDE, marked)
        line = respell(marked, rare).replace(THIN, "").replace(GAP, WIDE)
        for styled in STYLED_LETTER.findall(sample):
            line = line.replace(styled, _letter_and_font(styled))
        for unseen in UNSEEN.findall(sample) + OTHER_MARKS.findall(sample):
            line = line.replace(unseen, "")
        line = compatible("NFKD", mark_scripts(line, sample))
        line = one_of_each_family(line, rare_characters(line))
        for spelling, symbol in SYNONYMS.items():
            if spelling[0] in line:
                line = line.replace(spelling, symbol)
        line = SUP_THEN_SUB.sub(lambda both: both[2] + both[1], line) if SUB in line else line
        if "\r" in line:  # a stop or comma that ends a row is dropped, but not the last of several stops
            line = line.replace("..\r", "..\n").replace(".\r", "\n").replace(",\r", "\n").replace("\r", "\n")
        line = ROW_END.sub("\n", line)
        for members in equiv:
            first, *others = (Symbols(_as_symbol(member)).line for member in members)
            for other in filter(None, others):
                line = line.replace(other, first)
        self._hold(line.strip(WIDE + WORD_SPACE + CELL + "\n"))

    def _hold(self, spaced: str) -> None:
        self._spaced = spaced
        self.line: str = spaced.replace(WIDE, "").replace(WORD_SPACE, "").replace(CELL, "")

    @cached
    def with_plain_scripts(self) -> "Symbols":
        plain = Symbols("")
        plain._hold(SCRIPT_TEXT.sub(lambda script: script[0].replace(latex.BOLD, ""), self._spaced))
        return plain

    def spot(self, start: int, end: int) -> Spot:
        """A stretch of the line, in the text that still has its spaces."""
        places = self.gap_places
        return Spot(self._spaced, start + bisect_right(places, start), end + bisect_left(places, end))

    @cached
    def gap_places(self) -> list[int]:
        """For each character of a gap, the number of symbols before it."""
        *pieces, _ = self._spaced.replace(WIDE, WORD_SPACE).replace(CELL, WORD_SPACE).split(WORD_SPACE)
        return list(accumulate(map(len, pieces)))

    def gap_before(self, at: int) -> str:
        return self._spaced[at + bisect_left(self.gap_places, at) : at + bisect_right(self.gap_places, at)]


def _as_symbol(member: str) -> str:
    return (latex.rendered(member) or "").replace(THIN, "") if member.startswith("\\") else member


@lru_cache(maxsize=2048)
def wanted_symbols(source: str, equiv: tuple[tuple[str, ...], ...]) -> Symbols:
    return Symbols(FINAL_STOP.sub("", (latex.rendered(source) or "").rstrip(THIN)), equiv)


def has_equation(page: Symbols, wanted: Symbols) -> bool:
    """Bold is hard to see in a script. It counts there only for an equation that has one letter both bold and plain."""
    if _has(page, wanted):
        return True
    if (latex.BOLD not in page.line and latex.BOLD not in wanted.line) or not SCRIPT_TEXT.search(wanted.line):
        return False
    bold, plain = (set(letters.findall(wanted.line)) for letters in (BOLD_LETTER, PLAIN_LETTER))
    return bold.isdisjoint(plain) and _has(page.with_plain_scripts, wanted.with_plain_scripts)


def _has(page: Symbols, wanted: Symbols) -> bool:
    line, counted, depth = page.line, 0, 0
    start = line.find(wanted.line)
    while start >= 0:
        end = start + len(wanted.line)
        passed = line[counted:start]
        depth += passed.count(SUP) + passed.count(SUB) - passed.count(SUP_END) - passed.count(SUB_END)
        counted = start
        whole = depth <= 0 and not _led_into(page, start) and not _continued(page, end)
        if whole and _spaced_alike(page, wanted, start):
            return True
        start = line.find(wanted.line, start + max(1, len(wanted.line) // 8))
    return False


def _is_operand(symbol: str) -> bool:
    """A letter, digit, accent or font. East Asian prose touches an equation without being part of it."""
    return (symbol.isalnum() and unicodedata.east_asian_width(symbol) != "W") or unicodedata.category(symbol) == "Mn"


def _led_into(page: Symbols, start: int) -> bool:
    """Whether what stands before `start` is part of the same expression."""
    gap, before, first = page.gap_before(start), page.line[start - 1 : start], page.line[start]
    if not before or WORD_SPACE in gap:
        return False
    if before in ARITHMETIC or (before == first == "|"):
        return True
    if gap:
        return False
    if before in (SUP_END, SUB_END):  # a script belongs to an operand, but a limit belongs to its operator
        scripts = re.search(f"(.)(?:[{SUP}{SUB}][^{SCRIPT_MARKS}]*.)+$", page.line[max(start - 80, 0) : start])
        return scripts is None or scripts[1] not in "∑∏∫∮⋃⋂⨁⨂"
    return (
        _is_operand(before) or before in "!'" or (before in ".," and page.line[start - 2].isdigit() and first.isdigit())
    )


def _continued(page: Symbols, end: int) -> bool:
    """Whether what stands from `end` on is part of the same expression."""
    gap, after = page.gap_before(end), page.line[end : end + 2]
    if not after or WORD_SPACE in gap:
        return False
    under_accent = after[0] == ")" and after[1:] and unicodedata.combining(after[1])  # as `\overline{a+b}` is written
    if after[0] in ARITHMETIC or under_accent:
        return True
    decimals = after[0] in ".," and after[1:].isdigit() and page.line[end - 1].isdigit()
    return not gap and (_is_operand(after[0]) or after[0] in SUP + SUB + "!'%°" or decimals)


def _spaced_alike(page: Symbols, wanted: Symbols, start: int) -> bool:
    """Between two letters or digits, a space in plain text and a matrix's column need a gap on the other side."""
    inside = slice(bisect_right(page.gap_places, start), bisect_left(page.gap_places, start + len(wanted.line)))
    for at in {*wanted.gap_places, *(place - start for place in page.gap_places[inside])} - {0, len(wanted.line)}:
        theirs, ours = page.gap_before(start + at), wanted.gap_before(at)
        one_sided = (theirs + ours).strip(WIDE) and not (theirs and ours)
        signed_entry = CELL in ours and wanted.line[at] == "-"
        if one_sided and _is_operand(wanted.line[at - 1]) and (wanted.line[at].isalnum() or signed_entry):
            return False
    return True
