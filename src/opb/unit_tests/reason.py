"""What a failed test says: why, and where in the output."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import msgspec


class Place(msgspec.Struct, frozen=True):
    """A stretch of one output: characters of its Markdown or HTML, or a range of its blocks."""

    output: Literal["markdown", "html", "blocks"]
    start: int
    end: int


class Equations(msgspec.Struct, frozen=True):
    """The wanted LaTeX and the nearest that the output has, with `\\differs{…}` around each symbol that differs."""

    wanted: str
    found: str


class Spot(NamedTuple):
    """A stretch of some text that was made from the output, such as its normal form."""

    text: str
    start: int
    end: int


class Reason(NamedTuple):
    why: str
    at: Spot | Place | None = None
    equations: Equations | None = None


# A reason that takes work is a function, since a reward never asks for it.
Failure = Reason | Callable[[], Reason]
