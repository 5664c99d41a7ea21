"""Tests of the layout family: what the blocks are labelled."""

from math import isclose
from typing import Annotated

import msgspec

from opb.document.labels import Label
from opb.unit_tests.checks.base import Arg, Check
from opb.unit_tests.page import Box, Page
from opb.unit_tests.reason import Failure, Place, Reason

COUNTS_AS = {"list": "text", "form": "text"}


def area(box: Box) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def overlap(one: Box, other: Box) -> float:
    return area((max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])))


class LayoutKind(Check, frozen=True):
    family = "layout"
    reads = ("blocks",)
    content: Arg
    kind: Label

    def __post_init__(self) -> None:
        if not sum(map(area, self.content.place)):
            raise ValueError("its `content` needs a `place` that has an area")

    def failure(self, page: Page) -> Failure | None:
        place = self.content.place
        half = sum(map(area, place)) / 2 - 1e-12  # exactly half counts, however it rounds
        blocks = enumerate(page.blocks)
        covering = {at: block for at, block in blocks if sum(overlap(block.bbox, box) for box in place) >= half}
        said = f"wanted {self.content} in a block labelled {self.kind}"
        if not covering:
            return Reason(f"{said}, but no block covers half of it")
        smallest = min(area(block.bbox) for block in covering.values())
        for at, block in covering.items():
            if isclose(area(block.bbox), smallest) and self.kind not in (block.label, COUNTS_AS.get(block.label)):
                return Reason(f"{said}, but its block is labelled {block.label}", Place("blocks", at, at + 1))
        return None

    def describe(self) -> str:
        return f"labels {self.content} as {self.kind}"


class LayoutAbsent(Check, frozen=True):
    family = "layout"
    reads = ("blocks",)
    kinds: Annotated[tuple[Label, ...], msgspec.Meta(min_length=1)]

    def failure(self, page: Page) -> Failure | None:
        for at, block in enumerate(page.blocks):
            if block.label in self.kinds:
                return Reason(f"a block is labelled {block.label}, and the page has none", Place("blocks", at, at + 1))
        return None

    def describe(self) -> str:
        return f"has no {' or '.join(self.kinds)} block"
