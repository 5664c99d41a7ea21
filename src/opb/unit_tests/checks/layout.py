"""Tests of the layout family: what the blocks are labelled."""

from math import isclose
from typing import Annotated

import msgspec

from opb.document.labels import Label
from opb.unit_tests.checks.base import Arg, Check
from opb.unit_tests.page import Box, Page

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

    def failure(self, page: Page) -> str | None:
        place = self.content.place
        half = sum(map(area, place)) / 2 - 1e-12  # exactly half counts, however it rounds
        covering = [block for block in page.blocks if sum(overlap(block.bbox, box) for box in place) >= half]
        if not covering:
            return f"wanted a {self.kind} block over {self.content}, and no block covers half of it"
        smallest = min(area(block.bbox) for block in covering)
        for block in covering:
            if isclose(area(block.bbox), smallest) and self.kind not in (block.label, COUNTS_AS.get(block.label)):
                return f"wanted a {self.kind} block over {self.content}, found {block.label}"
        return None

    def describe(self) -> str:
        return f"labels {self.content} as {self.kind}"


class LayoutAbsent(Check, frozen=True):
    family = "layout"
    reads = ("blocks",)
    kinds: Annotated[tuple[Label, ...], msgspec.Meta(min_length=1)]

    def failure(self, page: Page) -> str | None:
        found = next((block for block in page.blocks if block.label in self.kinds), None)
        return f"has a {found.label} block at {list(found.bbox)}, and the page has none" if found else None

    def describe(self) -> str:
        return f"has no {' or '.join(self.kinds)} block"
