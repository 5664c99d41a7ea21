"""Tests of the text family that forbid text: on a blank page, in a loop, or invented. They do not read figures."""

import re
from collections import Counter
from typing import Literal

import regex

from opb.document.fold import LOWERS, RAISES
from opb.document.marks import Span
from opb.unit_tests.checks.base import Arg, Check, Count, Positive
from opb.unit_tests.page import Page
from opb.unit_tests.reason import Failure, Reason, Spot
from opb.unit_tests.text import Text, quote

WORD = re.compile(r"h|[aA0]+(?:[-p][aA0]+)*")  # in a text's shape
LAST_WORDS = re.compile(r"(\w[^\n]{0,80}?)\W*+\Z")
NO_TEXT = Reason("the output has no text")
BLOCK = re.compile("[^\n]+")
NOT_A_LETTER = re.compile(rf"[^\w\n]+|[_{RAISES}{LOWERS}]")


def own_text(text: Text, without: str | None = None, only: str | None = None) -> list[Span]:
    """The stretches outside figures (their captions aside), list markers and one more kind; or inside one kind."""
    hidden = text.row(text.spans["figure"])
    for start, end in text.spans["caption"]:
        hidden[start:end] = b"0" * (end - start)
    for start, end in text.spans["marker"] + (text.spans[without] if without else []):
        hidden[start:end] = b"1" * (end - start)
    shown = int(text.row(text.spans[only] if only else [(0, len(text))]), 2) & ~int(hidden, 2)
    return [run.span() for run in re.finditer("1+", f"{shown:0{len(hidden)}b}")]


def blocks_in(text: Text, spans: list[Span]) -> list[Span]:
    return [block.span() for span in spans for block in BLOCK.finditer(text.shape, *span)]


def words_in(text: Text, spans: list[Span]) -> list[Span]:
    return [word.span() for span in spans for word in WORD.finditer(text.shape, *span)]


def has_letters(text: Text) -> bool:
    return WORD.search(text.shape) is not None


def count_letters(text: str) -> int:
    return len(regex.findall(r"[\pL\pN]", text))


def _loop(page: Page) -> Reason | None:
    """The page is read with one round of the loop that its reply ended in. The others were surplus text."""
    if not page.document.looped:
        return None
    marked = page.document.marked
    last = LAST_WORDS.search(marked, max(len(marked) - 400, 0))
    return Reason("the output ends in a loop", last and Spot(marked, *last.span(1)))


class PageHasText(Check, frozen=True):
    family = "text"
    min: Positive

    def failure(self, page: Page) -> Failure | None:
        count = count_letters(page.text(self.fold).chars)
        return Reason(f"wanted at least {self.min} letters and digits, found {count}") if count < self.min else None

    def describe(self) -> str:
        return f"has at least {self.min} letters and digits"


class PageNearEmpty(Check, frozen=True):
    family = "text"
    max: Count

    def failure(self, page: Page) -> Failure | None:
        text = page.text(self.fold)
        spans = [text.trim(*span) for span in own_text(text)]
        written = " ".join(text.chars[start:end] for start, end in spans)
        if (count := count_letters(written)) <= self.max:
            return _loop(page)
        why = f"wanted at most {self.max} letters and digits, found {count}: {quote(written)}"
        return Reason(why, text.spot(spans[0][0], spans[-1][1]))

    def describe(self) -> str:
        return f"has at most {self.max} letters and digits outside figures"


class NoExcessRepeats(Check, frozen=True):
    family = "text"
    content: Arg
    min_run: Positive = 16
    needs_text: bool = False  # an empty output fails too

    def failure(self, page: Page) -> Failure | None:
        text, content = page.text(self.fold), self.wanted(self.content).text
        if self.needs_text and not has_letters(text):
            return NO_TEXT
        spans = words_in(text, own_text(text, without="math"))
        written = [text.key[start:end] for start, end in spans]
        excess = Counter(written) - Counter(
            content.key[slice(*word)] for word in words_in(content, [(0, len(content))])
        )
        first_seen: dict[tuple[str, ...], int] = {}
        streak = 0
        for end, word in enumerate(written, 1):
            streak = streak + 1 if word in excess else 0
            if streak >= self.min_run:
                run = tuple(written[end - self.min_run : end])
                if end - first_seen.setdefault(run, end) >= self.min_run:
                    again = spans[end - self.min_run][0], spans[end - 1][1]
                    return Reason(f"repeats {text.quote(*again)} more often than the page does", text.spot(*again))
        return _loop(page)

    def describe(self) -> str:
        return f"repeats no run of {self.min_run} words more often than the page does"


class NoInventedText(Check, frozen=True):
    family = "text"
    content: Arg
    extra: tuple[Arg, ...] = ()
    scope: Literal["text", "table"] = "text"
    run: Positive = 40
    min_span: Positive = 10
    edit_rate: Positive | None = None  # published gold may have it; cover is exact, so it changes nothing
    needs_text: bool = False

    def failure(self, page: Page) -> Failure | None:
        text = page.text(self.fold)
        if self.needs_text and not has_letters(text):
            return NO_TEXT
        spans = own_text(text, only="table") if self.scope == "table" else own_text(text, without="table")
        spans = blocks_in(text, spans)
        blocks = [NOT_A_LETTER.sub("", text.key[start:end]) for start, end in spans]
        sources = (self.wanted(arg).text.key for arg in (self.content, *self.extra))
        source = "".join(NOT_A_LETTER.sub("", key) for key in sources)
        letters, size = "".join(blocks), self.min_span
        covered = bytearray(len(letters))
        known = {source[at : at + size] for at in range(len(source) - size + 1)}
        for at in range(len(letters) - size + 1):
            if letters[at : at + size] in known:
                covered[at : at + size] = b"\1" * size
        at = 0
        for block in blocks:
            if len(block) < size and block in source:
                covered[at : at + len(block)] = b"\1" * len(block)
            at += len(block)
        bare = max(
            (found.span() for found in re.finditer(b"\0+", covered)), key=lambda run: run[1] - run[0], default=(0, 0)
        )
        if bare[1] - bare[0] < self.run:
            return _loop(page)
        places = [at for span in spans for at in range(*span) if not NOT_A_LETTER.match(text.key[at])]
        invented = places[bare[0]], places[bare[1] - 1] + 1
        why = f"{bare[1] - bare[0]} letters and digits in a row are not on the page: {text.quote(*invented)}"
        return Reason(why, text.spot(*invented))

    def describe(self) -> str:
        return f"invents no run of {self.run} letters and digits {'in' if self.scope == 'table' else 'outside'} tables"
