"""An output against the reader's reading: its text, its order, its tables and its formulas' symbols."""

import unicodedata
from collections import Counter
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from opb.document.marks import BREAK
from opb.ocr.reading import SHORT, Line
from opb.scorers.reference_free.output import symbols, trigrams

SLIP = 3  # letters that a doubtful reader may add or drop in one place
PICTURE_CREDIT = 0.5  # for writing out a picture's words, which may be left out at no cost
DISTINCTIVE = 8  # letters from which a line can be sought anywhere in the output
MAX_SOUGHT = 50_000  # letters of an output in which to seek


class Letter(NamedTuple):
    text: str
    doubted: bool
    in_picture: bool


def locate(lines: list[Line], text: str) -> list[int | None]:
    """Where each line starts in the output's letters. The longest choose first, and no place is given twice."""
    free = text[:MAX_SOUGHT]
    starts: list[int | None] = [None] * len(lines)

    def claim(index: int, start: int) -> None:
        nonlocal free
        starts[index], length = start, len(lines[index].letters)
        free = free[:start] + " " * length + free[start + length :]

    longest_first = sorted(enumerate(line.letters for line in lines), key=lambda entry: -len(entry[1]))
    for index, sought in longest_first:
        if len(sought) >= DISTINCTIVE and sought in free:
            claim(index, free.find(sought))
    for index, sought in longest_first:
        unplaced = len(sought) >= DISTINCTIVE and starts[index] is None
        if unplaced and (near := fuzz.partial_ratio_alignment(sought, free, score_cutoff=70)):
            claim(index, near.dest_start)
    end = 0  # of the line before: a short line is placed if it follows that, or has only one place
    for index, line in enumerate(lines):
        if line.letters and starts[index] is None:
            following = free.find(line.letters, end, end + len(line.letters) + SLIP)
            if following >= 0 or free.count(line.letters) == 1:
                claim(index, following if following >= 0 else free.find(line.letters))
        if (start := starts[index]) is not None:
            end = start + len(line.letters)
    return starts


def text_agreement(lines: list[Line], starts: list[int | None], text: str) -> dict[str, float]:
    """Trigram F1 against the reading, as it is (`reader_strict`) and with the output believed where the reader doubts.

    The reading's lines are put in the output's order, which `order_agreement` judges.
    """
    places = list(accumulate(starts, lambda before, start: before if start is None else start, initial=0))[1:]
    read: list[Letter] = []
    for line in (lines[index] for index in np.argsort(places, kind="stable")):
        read += [Letter(letter, n in line.doubted, line.in_picture) for n, letter in enumerate(line.letters)]
    unread = round(sum(line.unread for line in lines if not line.in_picture))
    rest = _without_foreign(text, {letter.text for letter in read if not letter.doubted}, most=2 * unread)
    return {
        "reader": _f1(_corrected(read, rest), rest, unread, excused=len(text) - len(rest)),
        "reader_strict": _f1(read, text, unread, excused=0),
    }


def _without_foreign(text: str, known: set[str], most: int) -> str:
    """Ink that was not read may hold letters that the reader lacks, but not the ASCII which it would have read."""
    foreign = (n for n, letter in enumerate(text) if not letter.isascii() and letter not in known)
    dropped = set(islice(foreign, most))
    return "".join(letter for n, letter in enumerate(text) if n not in dropped)


def _corrected(read: list[Letter], text: str) -> list[Letter]:
    corrected: list[Letter] = []
    edits = Levenshtein.opcodes("".join(letter.text for letter in read), text[:MAX_SOUGHT])
    for edit, start, end, text_start, text_end in edits.as_list():
        ours, theirs = read[start:end], text[text_start:text_end]
        if edit == "replace":
            pairs = zip(ours, theirs, strict=True)
            ours = [old._replace(text=new) if _may_be(old, new) else old for old, new in pairs]
        elif edit == "delete" and len(ours) <= SLIP:
            ours = [letter for letter in ours if not letter.doubted]
        elif edit == "insert" and len(theirs) <= SLIP:
            beside = [letter for letter in read[max(0, start - 1) : start + 1] if letter.doubted]
            ours = [letter._replace(text=new) for letter in beside[:1] for new in theirs]
        corrected += ours
    return corrected


def _may_be(read: Letter, written: str) -> bool:
    """Readers are sure of themselves, and wrong, about accents that their language lacks."""
    plain_read, plain_written = (unicodedata.normalize("NFD", letter)[0] for letter in (read.text, written))
    return read.doubted or (plain_read == plain_written != written and plain_read.isascii())


def _f1(read: list[Letter], text: str, unread: int, excused: int) -> float:
    joined, unclaimed = "".join(letter.text for letter in read), trigrams(text)
    written, shared, missed = unclaimed.total() + excused, float(excused), max(0, unread - excused)
    pictured = {n - back for n, letter in enumerate(read) if letter.in_picture for back in range(3)}
    for start in sorted(range(len(read) - 2) or range(len(read[:1])), key=pictured.__contains__):
        if unclaimed[trigram := joined[start : start + 3]]:
            unclaimed[trigram] -= 1
            shared += PICTURE_CREDIT if start in pictured else 1
        elif start not in pictured:
            missed += 1
    return 2 * shared / (written + shared + missed) if written or missed else 1.0


def order_agreement(lines: list[Line], starts: list[int | None]) -> float | None:
    """The share of lines of prose that the output follows with the line below, before any line from elsewhere."""
    copies = Counter(line.letters for line in lines)  # a repeated line may be placed at its twin
    found = [
        (start, line.box)
        for line, start in zip(lines, starts, strict=True)
        if start is not None and len(line.letters) >= SHORT and copies[line.letters] == 1 and not line.in_picture
    ]
    if len(found) < 2:
        return None
    left, top, _, bottom = np.array([box for _, box in sorted(found)]).T
    height = np.median(bottom - top)
    drop = top - top[:, None]
    below = (drop > height / 2) & (drop < 2.5 * height) & (np.abs(left - left[:, None]) < 2 * height)
    upper = np.flatnonzero(below.any(axis=1))
    steps = np.where(below, drop, np.inf).argmin(axis=1)[upper] - upper
    return float(np.mean(steps == 1)) if len(upper) else None


def symbol_agreement(lines: list[Line], formulas: list[str]) -> float:
    """The share of the formulas' symbols that were read, each formula's within one band of the page."""
    if not lines:
        return 0
    _, top, _, bottom = np.array([line.box for line in lines]).T
    read, height = [symbols(line.text) for line in lines], np.median(bottom - top)
    found = total = 0
    for formula in formulas:
        wanted, reach = symbols(formula), height * (0.5 + formula.count(BREAK))
        likeliest = sorted(range(len(lines)), key=lambda n: -len(wanted.keys() & read[n].keys()) / (len(read[n]) + 20))
        bands = (np.flatnonzero((top < bottom[n] + reach) & (bottom > top[n] - reach)) for n in likeliest[:5])
        found += max(sum(min(count, sum(read[n][s] for n in band)) for s, count in wanted.items()) for band in bands)
        total += wanted.total()
    return found / total if total else 1
