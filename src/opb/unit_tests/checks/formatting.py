"""Tests of the format family: inline styles, the levels of headings, and numbered lists."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Annotated

import msgspec

from opb.document.fold import LOWERS, RAISES, Fold
from opb.document.marks import BLOCK, STYLES, Span
from opb.unit_tests.checks.base import Arg, Check, Count, Phrase, listed
from opb.unit_tests.explain.text import not_found
from opb.unit_tests.match import Stretch, Wanted, equals
from opb.unit_tests.page import Page
from opb.unit_tests.reason import Failure, Reason
from opb.unit_tests.text import Text, as_written

Phrases = Annotated[tuple[Phrase, ...], msgspec.Meta(min_length=1)]

UNWRITTEN = dict.fromkeys(map(ord, " " + RAISES + LOWERS))
STYLE_NAMES = {"underline": "underlined", "strike": "struck out", "sup": "superscript", "sub": "subscript"}
LONGEST_WRAP = 500  # how far an item's opening words are followed past a line break
_COUNTER = r"(?:\d{1,4}|[^\W\d_]|[ivxlc]{1,7}|[IVXLC]{1,7})"
LIST_NUMBER = re.compile(rf" ?(?:[(\[]{_COUNTER}[)\]]|{_COUNTER}[.)](?!\d)|[一二三四五六七八九十]{{1,3}},) ?")
HEADING_NUMBER = re.compile(rf"\W*(?:\d+(?:\.\d+)*\b|{_COUNTER}[.)])?\W*")


class Format(Check, frozen=True):
    family = "format"
    span: Phrase
    marks: dict[str, bool]
    before: Arg | None = None
    after: Arg | None = None

    def __post_init__(self) -> None:
        if not self.marks or not set(self.marks) <= set(STYLES):
            raise ValueError(f"`marks` needs one or more of {', '.join(STYLES)}")

    def failure(self, page: Page) -> Failure | None:
        text = page.text(self.fold)
        rows = {style: text.row(text.spans[style]) for style in self.marks}
        copies = list(self._copies(text, text.spans["marker"])) or list(self._copies(text, text.optional))
        faults = [self._fault(text, rows, inside, neighbours) for inside, neighbours in copies]
        if faults:  # one right copy shows a style; only all of them show that it is absent
            return None if None in faults and any(self.marks.values()) else next(filter(None, faults), None)
        phrase = Arg("".join(arg.text or "" for arg in (self.before, self.span, self.after) if arg))
        return lambda: not_found(self.wanted(phrase), page, page.whole(self.fold))

    def _fault(self, text: Text, rows: dict[str, bytearray], inside: list[int], neighbours: list[int]) -> Reason | None:
        spot = text.spot(inside[0], inside[-1] + 1) if inside else None
        for style, wanted in self.marks.items():
            carried, name = [rows[style][at] == ord("1") for at in inside], STYLE_NAMES.get(style, style)
            if not wanted and any(carried):
                return Reason(f"{self.span} is {name}, and should not be", spot)
            if wanted and not all(carried):
                return Reason(f"{self.span} is {'only in part' if any(carried) else 'not'} {name}", spot)
            if wanted and any(rows[style][at] == ord("1") for at in neighbours):
                return Reason(f"{self.span} is {name}, but so is the text beside it", spot)
        return None

    def _copies(self, text: Text, left_out: list[Span]) -> Iterator[tuple[list[int], list[int]]]:
        """For each copy of the span in its context: its letters' positions, and those of the letters beside it.

        A style may begin inside a word, and spaces at its edges vary, so only the spaces inside the span count.
        """
        before, span, after = (
            self.wanted(arg).key.translate(UNWRITTEN) if arg else "" for arg in (self.before, self.span, self.after)
        )
        unread, wanted = text.row(left_out), self.wanted(self.span)
        solid = [
            at for at, character in enumerate(text.key) if ord(character) not in UNWRITTEN and unread[at] != ord("1")
        ]
        key = "".join(text.key[at] for at in solid)
        for found in re.finditer(re.escape(as_written(before + span + after)), as_written(key)):
            start, end = found.start() + len(before), found.end() - len(after)
            if " " in wanted.key and not equals(wanted, text, solid[start], solid[end - 1] + 1):
                continue
            left, inside, right = (
                [at for at in part if text.shape[at] in "aA0h"]
                for part in (solid[found.start() : start], solid[start:end], solid[end : found.end()])
            )
            yield inside or solid[start:end], left[-1:] + right[:1]

    def describe(self) -> str:
        styles = ("not " * (not wanted) + STYLE_NAMES.get(style, style) for style, wanted in self.marks.items())
        return f"has {self.span} as {' and '.join(styles)}"


def opens(wanted: Wanted, text: Text, span: Span, numbering: re.Pattern[str]) -> bool:
    """Whether a stretch begins with a match, its numbering aside."""
    start, end = text.trim(*span)
    if not wanted.may_be_in(text.key[start:end]):
        return False
    number = numbering.match(text.chars, start, end)
    return any(Stretch(text, at, end).opens_with(wanted) for at in {start, number.end() if number else start})


def _plain_or_missing(wanted: Wanted, page: Page, fold: Fold, if_there: str) -> Reason:
    whole = page.whole(fold)
    found = whole.literal(wanted) or next(whole.matches(wanted), None)
    return Reason(if_there, whole.text.spot(*found)) if found else not_found(wanted, page, whole)


class HeadingLevels(Check, frozen=True):
    family = "format"
    headings: Phrases
    depths: tuple[Count, ...]

    def __post_init__(self) -> None:
        if len(self.headings) != len(self.depths):
            raise ValueError("it needs one depth for each heading")

    def failure(self, page: Page) -> Failure | None:
        text = page.text(self.fold)
        written = list(zip(text.spans["heading"], page.document.levels, strict=True))
        levels: list[dict[int, Span]] = []  # for each heading, the levels at which the output has it
        for heading in self.headings:
            wanted = self.wanted(heading)
            levels.append({level: span for span, level in written if opens(wanted, text, span, HEADING_NUMBER)})
            if not levels[-1]:
                return partial(_plain_or_missing, wanted, page, self.fold, f"{heading} is there, but not as a heading")
        level = 0
        for depth in sorted(set(self.depths)):
            peers = [found for found, its in zip(levels, self.depths, strict=True) if its == depth]
            above, level = level, min((it for it in set.intersection(*map(set, peers)) if it > level), default=0)
            if not level:
                usual = Counter(map(min, peers)).most_common(1)[0][0]
                wrong = next((peer for peer in peers if max(peer) <= above or usual not in peer), peers[0])
                return self._why_wrong(text, wrong, usual, above)
        return None

    def _why_wrong(self, text: Text, wrong: dict[int, Span], usual: int, above: int) -> Reason:
        level = max(wrong)
        if level <= above:
            should = f"be deeper than the level-{above} heading that it belongs under"
        else:
            should = f"have the same level as the page's other headings of its rank, which have level {usual}"
        return Reason(
            f"the heading {text.quote(*wrong[level])} has level {level}, and should {should}", text.spot(*wrong[level])
        )

    def describe(self) -> str:
        return f"has the headings {listed(self.headings)} at depths {list(self.depths)}"


class ListMarkers(Check, frozen=True):
    family = "format"
    items: Phrases

    def failure(self, page: Page) -> Failure | None:
        text = page.text(self.fold)
        numbered = {text.trim(*span)[0]: span[1] for span in text.spans["item"]}
        drawn = {text.trim(*span)[0] for span in text.spans["marker"]}
        for start, end in text.lines(0, len(text)):
            start += 2 * text.chars.startswith("• ", start)
            if LIST_NUMBER.match(text.chars, start, end) and start not in drawn:
                numbered[start] = start + len(text.chars[start : end + LONGEST_WRAP].partition(BLOCK)[0])
        remaining = iter(sorted(numbered.items()))
        for item in self.items:
            wanted = self.wanted(item)
            if not any(opens(wanted, text, span, LIST_NUMBER) for span in remaining):
                too_early = any(opens(wanted, text, span, LIST_NUMBER) for span in numbered.items())
                fault = "comes too early in the list" if too_early else "is there, but does not open a numbered item"
                return partial(_plain_or_missing, wanted, page, self.fold, f"{item} {fault}")
        return None

    def describe(self) -> str:
        return f"has {listed(self.items)} as numbered items"
