"""What every test type is made of."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, ClassVar

import msgspec

from opb.document.fold import Fold
from opb.document.html import MAX_TEXT, NOT_TEXT, Unreadable
from opb.document.latex import may_have_math, rendered
from opb.unit_tests.equations import wanted_symbols
from opb.unit_tests.match import Wanted
from opb.unit_tests.page import Box, Page, read_gold
from opb.unit_tests.reason import Failure
from opb.unit_tests.text import quote
from opb.util.cached import cached

MAX_DIFFS = 200
USUAL_FOLD = Fold()
PLAIN_LETTER = re.compile("[a-zA-Zа-яА-Яぁ-ゖァ-ヺ一-鿿가-힣]")

Count = Annotated[int, msgspec.Meta(ge=0)]
Positive = Annotated[int, msgspec.Meta(ge=1)]
Letters = Annotated[str, msgspec.Meta(min_length=1)]


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A part of a gold file. Defaults stay out of `canonical`, so a new option changes no benchmark version."""


class Arg(Record, frozen=True):
    """Something to look for. The subclasses say what each role may hold."""

    text: Annotated[str, msgspec.Meta(max_length=MAX_TEXT)] | None = None
    max_diffs: Annotated[int, msgspec.Meta(ge=0, le=MAX_DIFFS)] = 0
    exact_case: bool = False
    place: tuple[Box, ...] = ()

    def __str__(self) -> str:
        edits = f" (within {counted(self.max_diffs, 'edit')})" if self.max_diffs else ""
        return quote(self.text or "") + edits


class Phrase(Arg, frozen=True):
    """A text that has to be matched."""

    def __post_init__(self) -> None:
        if self.text is None:
            raise ValueError("it needs a `text`")
        opening = self.text[: 2 * self.max_diffs + 8]
        plainly_long = len(PLAIN_LETTER.findall(opening)) > self.max_diffs or re.search("[0-9]", opening)
        if not plainly_long or "<" in self.text or "&" in self.text:
            self._refuse_if_empty(render=False)

    def check_rendered(self) -> None:
        """The part of `__post_init__` that needs KaTeX."""
        if self.text and may_have_math(self.text):
            self._refuse_if_empty(render=True)

    def _refuse_if_empty(self, render: bool) -> None:
        try:
            wanted = Wanted(read_gold(self.text or "", USUAL_FOLD, render), self.max_diffs)
        except Unreadable as error:
            raise ValueError(f"its text cannot be read: {error}") from error
        if wanted.passes_on_nothing():
            raise ValueError(f"{self} would match any output")


class Content(Phrase, frozen=True):
    """A text, a number or an equation."""

    number: Annotated[str, msgspec.Meta(max_length=100)] | None = None
    latex: str | None = None

    def __post_init__(self) -> None:
        if [self.text, self.number, self.latex].count(None) != 2:
            raise ValueError("it needs just one of `text`, `number` and `latex`")
        if self.text is not None:
            super().__post_init__()
        elif self.number is not None and not re.search(r"\d", self.number):
            raise ValueError(f"{self.number!r} is not a number")

    def check_rendered(self) -> None:
        if self.latex is None:
            super().check_rendered()
        elif rendered(self.latex) is None:
            raise ValueError("its LaTeX does not render in KaTeX")
        elif not wanted_symbols(self.latex, ()).line:
            raise ValueError("its LaTeX renders no symbol")

    def __str__(self) -> str:
        if self.text is not None:
            return super().__str__()
        return f"the number {self.number}" if self.number else f"the equation {quote(self.latex or '')}"


class Check(Record, frozen=True, kw_only=True, dict=True):
    """The question that a test asks."""

    family: ClassVar[str]
    reads: ClassVar[tuple[str, ...]] = ("html", "markdown")

    equiv: tuple[Annotated[tuple[Letters, ...], msgspec.Meta(min_length=2)], ...] = ()
    distinct: tuple[Letters, ...] = ()

    def failure(self, page: Page) -> Failure | None:
        """Why the page fails this check, or None if it passes."""
        raise NotImplementedError

    def describe(self) -> str:
        """What is wanted, in one plain line."""
        raise NotImplementedError

    def args(self) -> Iterator[Arg]:
        for field in filter(None, msgspec.structs.astuple(self)):
            if isinstance(field, Arg):
                yield field
            elif isinstance(field, tuple) and isinstance(field[0], Arg):
                yield from field

    @cached
    def fold(self) -> Fold:
        exact_case = any(arg.exact_case for arg in self.args())
        if not (self.equiv or self.distinct or exact_case):
            return USUAL_FOLD
        equiv = (tuple(member for member in members if not NOT_TEXT.search(member)) for members in self.equiv)
        return Fold(tuple(filter(None, equiv)), self.distinct, exact_case)

    def wanted(self, *args: Arg) -> Wanted:
        """What to look for: one text, or several in a row. It is prepared once, however many outputs are tested."""
        if (wanted := self._wanted.get(args)) is None:
            joined, budget = " ".join(arg.text or "" for arg in args), sum(arg.max_diffs for arg in args)
            wanted = self._wanted[args] = _prepared(joined, self.fold, budget)
        return wanted

    @cached
    def _wanted(self) -> dict[tuple[Arg, ...], Wanted]:
        return {}


@lru_cache(maxsize=256)
def _prepared(text: str, fold: Fold, budget: int) -> Wanted:
    """The tests of a page often share a text, such as a column's heading."""
    return Wanted(read_gold(text, fold), budget, written=text)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def listed(args: tuple[Arg, ...]) -> str:
    return ", ".join(map(str, args))
