"""Tests of the text family that look for something: is it there, how often, in what order, and what follows it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from heapq import merge
from itertools import islice

from opb.document.fold import Fold
from opb.document.marks import Span
from opb.unit_tests.checks.base import Arg, Check, Content, Count, Phrase, Positive
from opb.unit_tests.equations import has_equation, wanted_symbols
from opb.unit_tests.explain.equation import equation_not_found
from opb.unit_tests.explain.text import not_found
from opb.unit_tests.grid import writing
from opb.unit_tests.match import Stretch, Wanted
from opb.unit_tests.page import Page, read_gold
from opb.unit_tests.reason import Failure, Reason

THOUSANDS = re.compile(
    r"(?<![\d.,])(?![0٠०])\d{1,3}(?:([,' ]|\.(?=[\d.]+,|\d{3}\.))\d{3}(?:\1\d{3})*|(?:\d{3})+)(?!\d)"
)
PLAIN_NUMBER = re.compile(r"[\d.,%$+-]+")


@lru_cache(maxsize=256)
def number_spellings(number: str, fold: Fold) -> list[Wanted]:
    """A number as it is written, then with each other thousands mark."""
    number = read_gold(number, fold).chars
    spellings = [number]
    if whole := THOUSANDS.search(number):
        digits, rest = re.sub(r"\D", "", whole[0]), number[whole.end() :]
        for separator in ("", " ", "'", "." if rest.startswith(",") else ","):
            grouped = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", separator, digits)
            spellings.append(number[: whole.start()] + grouped + rest)
    return [Wanted(read_gold(spelling, fold), is_number=True) for spelling in dict.fromkeys(spellings)]


def number_matches(spellings: list[Wanted], where: Stretch) -> Iterator[Span]:
    """The matches of any spelling. One with spaces in it must not be part of a longer one, or two cells' numbers."""

    def stands_alone(wanted: Wanted) -> Iterator[Span]:
        for start, end in where.matches(wanted):
            before, after = where.text.shape[max(start - 2, 0) : start], where.text.shape[end : end + 5]
            in_longer = before in ("0 ", "0'") or re.match(r"[ ']000(?!0)", after)
            in_two_lines = re.search("0[\n\r].*0", where.text.shape[start:end])
            if not re.search("0[ ']0", wanted.text.shape) or not (in_longer or in_two_lines):
                yield start, end

    return merge(*map(stands_alone, spellings))


class Search(Check, frozen=True):
    """What the tests that look for a text, a number or an equation share."""

    family = "text"
    content: Content
    first_n: Positive | None = None
    last_n: Positive | None = None

    def __post_init__(self) -> None:
        if self.content.latex is not None and (self.first_n or self.last_n):
            raise ValueError("`first_n` and `last_n` are for a text or a number")

    def stretches(self, page: Page) -> list[Stretch]:
        whole = page.whole(self.fold)
        if not self.first_n and not self.last_n:
            return [whole]
        start, end = whole.text.trim(0, whole.end)
        first = [Stretch(whole.text, start, min(start + self.first_n, end))] if self.first_n else []
        return first + ([Stretch(whole.text, max(end - self.last_n, start), end)] if self.last_n else [])

    def is_found(self, page: Page) -> bool:
        if self.content.latex is not None:
            equation = wanted_symbols(self.content.latex, self.fold.equiv)
            return has_equation(page.symbols(self.fold), equation) or (
                "{array}" in self.content.latex
                and has_equation(page.symbols(self.fold, tables_as_arrays=True), equation)
            )
        if self.content.number is not None:
            return any(self.some_match(where) for where in self.stretches(page))
        wanted = self.wanted(self.content)
        return any(where.contains(wanted) for where in self.stretches(page))

    def some_match(self, where: Stretch) -> Span | None:
        """Most are as the test has them. But a number with spaces may be part of a longer one."""
        number = self.content.number
        literal = None if number and not PLAIN_NUMBER.fullmatch(number) else where.literal(self._wanted_text())
        return literal or next(self.matches(where), None)

    def _wanted_text(self) -> Wanted:
        return self.wanted(Arg(self.content.number) if self.content.number else self.content)

    def matches(self, where: Stretch) -> Iterator[Span]:
        if self.content.number is not None:
            return number_matches(number_spellings(self.content.number, self.fold), where)
        return where.matches(self.wanted(self.content))

    def why_not_found(self, page: Page) -> Reason:
        if self.content.latex is not None:
            return equation_not_found(self.content.latex, page, self.fold)
        whole = page.whole(self.fold)
        if self.limits() and (elsewhere := self.some_match(whole)):
            return Reason(f"{self.content} is there, but not{self.limits()}", whole.text.spot(*elsewhere))
        return not_found(self._wanted_text(), page, whole)

    def why_found(self, page: Page) -> Reason:
        why = f"{self.content} is there{self.limits()}, and should not be"
        if self.content.latex is not None:
            return Reason(why, equation_not_found(self.content.latex, page, self.fold).at)
        copies = (where.text.spot(*span) for where in self.stretches(page) if (span := self.some_match(where)))
        return Reason(why, next(copies, None))

    def limits(self) -> str:
        ends = [f"{end} {size}" for end, size in (("first", self.first_n), ("last", self.last_n)) if size]
        return f" in the {' or '.join(ends)} characters" if ends else ""


class Present(Search, frozen=True):
    def failure(self, page: Page) -> Failure | None:
        return None if self.is_found(page) else lambda: self.why_not_found(page)

    def describe(self) -> str:
        return f"has {self.content}{self.limits()}"


class Absent(Search, frozen=True):
    def failure(self, page: Page) -> Failure | None:
        return (lambda: self.why_found(page)) if self.is_found(page) else None

    def describe(self) -> str:
        return f"does not have {self.content}{self.limits()}"


class Repeat(Search, frozen=True, kw_only=True):
    count: Count

    def __post_init__(self) -> None:
        if self.content.latex is not None or self.first_n or self.last_n:
            raise ValueError("it counts a text or a number, on the whole page")

    def failure(self, page: Page) -> Failure | None:
        enough = self.count + 100
        whole = page.whole(self.fold)
        copies = list(islice(self.matches(whole), enough))
        found, struck = len(copies), whole.text.row(whole.text.spans["strike"])
        optional = sum(b"0" not in struck[start:end] for start, end in copies)
        if page.document.looped and copies and "\n" not in whole.text.chars[copies[-1][1] :].rstrip():
            return Reason(f"the output ends in a loop that repeats {self.content}", whole.text.spot(*copies[-1]))
        if found - optional <= self.count <= found:
            return None
        if not found:
            return lambda: self.why_not_found(page)
        why = f"wanted {self.content} {_times(self.count)}, found it {_times(found)}{' or more' * (found == enough)}"
        return Reason(why, whole.text.spot(*copies[min(self.count, found - 1)]))

    def describe(self) -> str:
        return f"has {self.content} exactly {_times(self.count)}"


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


class Order(Check, frozen=True):
    family = "text"
    before: Phrase
    after: Phrase

    def failure(self, page: Page) -> Failure | None:
        whole, before, after = page.whole(self.fold), self.wanted(self.before), self.wanted(self.after)
        first, where = whole.literal(before), whole
        if first and not whole.contains(after, first[0]):
            where = Stretch(whole.text, 0, first[0])  # only an earlier match can serve
        elif first and whole.contains(after, first[1]):
            return None
        end = where.first_end(before)
        if end is None and not first:
            return lambda: not_found(before, page, whole)
        if end is not None and whole.contains(after, end):
            return None
        return lambda: self._why_not_after(page, after)

    def _why_not_after(self, page: Page, after: Wanted) -> Reason:
        whole = page.whole(self.fold)
        if early := whole.literal(after) or next(whole.matches(after), None):
            return Reason(f"{self.after} does not come after {self.before}", whole.text.spot(*early))
        return not_found(after, page, whole)

    def describe(self) -> str:
        return f"has {self.before} before {self.after}"


class BlankField(Check, frozen=True):
    family = "text"
    label: Phrase
    printed: Arg | None = None
    stops: tuple[Phrase, ...] = ()

    def failure(self, page: Page) -> Failure | None:
        whole, label = page.whole(self.fold), self.wanted(self.label)
        text, labels = whole.text, list(whole.matches(label))
        if not labels:
            return lambda: not_found(label, page, whole)
        stops = [span for stop in self.stops for span in whole.matches(self.wanted(stop))]
        stop_starts = [*sorted(start for start, _ in stops + labels), len(text)]
        printed = self.wanted(self.printed or Arg("")).text
        allowed = ("", writing(printed, 0, len(printed)))
        for field in self._fields(page, labels):
            parts = [(start, min(end, stop_starts[bisect_left(stop_starts, start)])) for start, end in field]
            parts = parts if parts[0] == field[0] else parts[:1]  # the cells beside it are the next field's
            if "".join(writing(text, *part) for part in parts) not in allowed:
                filled = text.trim(*next(part for part in parts if writing(text, *part)))
                return Reason(
                    f"the field {self.label} should be blank, but has {text.quote(*filled)}", text.spot(*filled)
                )
            images = text.spans["image"]
            if any(bisect_left(images, (start, 0)) < bisect_left(images, (end + 1, 0)) for start, end in parts):
                return Reason(f"the field {self.label} should be blank, but has an image")
        return None

    def _fields(self, page: Page, labels: list[Span]) -> Iterator[list[Span]]:
        """For each copy of the label, where its value could be written."""
        cells = [(table, cell) for table in page.tables(self.fold) for cell in table.cells]
        cells.sort(key=lambda found: found[1].span)
        for _, end in labels:
            index = bisect_left(cells, end, key=lambda found: found[1].span[0]) - 1
            if index < 0 or cells[index][1].span[1] < end:
                yield [(end, len(page.text(self.fold)))]
                continue
            table, cell = cells[index]
            beside = table.neighbours(cell, "right")
            if cell.header:
                beside = [other for other in beside + table.neighbours(cell, "down") if not other.header]
            yield [(end, cell.span[1]), *(other.span for other in beside)]

    def describe(self) -> str:
        return f"leaves the field {self.label} blank"
