"""Where a test's text stands on its page, when the gold does not say: it is looked up in the PDF's text layer."""

import math
from collections.abc import Sequence
from pathlib import Path

from opb.builder.words import read_layer
from opb.document.latex import rendered
from opb.pages import is_pdf
from opb.unit_tests.checks.base import Arg, Content, Phrase
from opb.unit_tests.derive.evidence import Passage
from opb.unit_tests.derive.places import Finder, around
from opb.unit_tests.gold import Test, places
from opb.unit_tests.page import Box

MAX_COPIES = 12  # of a text that stands alone; one with more has no place worth showing
MAX_COMPARED = 200  # copies of each text of a test that has several
OUT_OF_LINE = 8  # how much more it counts that two texts share no row or column than that they are far apart

Copy = tuple[Box, ...]  # a box for each line


def read_words(page: Path) -> list[Passage]:
    layer = read_layer(page) if is_pdf(page) else None
    return [Passage(word.text, place=(word.box,)) for word in layer.words] if layer else []


def placeless(tests: Sequence[Test]) -> list[Test]:
    return [test for test in tests if not places(test) and _phrases(test)]


def find_places(words: Sequence[Passage], tests: Sequence[Test]) -> dict[str, list[Box]]:
    """By test id, for the tests whose text is found."""
    finder = Finder(words)
    found = {test.id: _place([finder.copies(_text(arg)) for arg in _phrases(test)]) for test in placeless(tests)}
    return {test_id: boxes for test_id, boxes in found.items() if boxes}


def _phrases(test: Test) -> list[Arg]:
    """The texts to look for, the main one first. A copy of the whole page, as the guards hold, is none of them."""
    args = list(test.check.args())
    return [arg for arg in args if _text(arg)] if args and isinstance(args[0], Phrase) else []


def _text(arg: Arg) -> str:
    if isinstance(arg, Content):
        return arg.text or arg.number or rendered(arg.latex or "") or ""
    return arg.text or ""


def _place(copies: list[list[Copy]]) -> list[Box]:
    """Every copy of a lone text. Of several texts, such as a cell and its headings, the copies that belong together."""
    main, others = copies[0], [own[:MAX_COMPARED] for own in copies[1:] if own]
    if not (main and others):
        alone = main or next(iter(others), [])
        return [box for copy in alone for box in copy] if len(alone) <= MAX_COPIES else []

    def with_nearest(copy: Copy) -> list[Copy]:
        return [copy, *(min(own, key=lambda other: _distance(copy, other)) for own in others)]

    groups = map(with_nearest, main[:MAX_COMPARED])
    best = min(groups, key=lambda group: sum(_distance(group[0], other) for other in group[1:]))
    return [box for copy in best for box in copy]


def _distance(one: Copy, other: Copy) -> float:
    if one == other:  # a cell is not its own neighbour
        return 100
    a, b = around(one), around(other)
    across, down = (max(0, a[axis] - b[axis + 2], b[axis] - a[axis + 2]) for axis in (0, 1))
    return OUT_OF_LINE * min(across, down) + math.hypot(across, down)
