"""Tests from a page whose regions are labelled and transcribed, as in a published benchmark's gold.

They are derived whenever such a benchmark is graded, so a page gets only a few, which keeps that quick.
"""

import html
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from opb.document.html import Unreadable
from opb.unit_tests.derive.evidence import Evidence, Json, Passage, Question, arg, spread
from opb.unit_tests.derive.markup import SHORTEST_EQUATION, SHORTEST_PROSE, from_html
from opb.unit_tests.derive.questions import derive
from opb.unit_tests.page import Box

# The most tests of each kind on a page. Cells are for each table.
PASSAGES, ORDERS, NUMBERS, TABLES, CELLS, EQUATIONS, LAYOUTS = 3, 2, 3, 2, 3, 3, 3
TEXTS = ("text", "heading", "code")  # a right reading may leave out captions, notes and running heads, or move them

_MATH = re.compile(r"\$[^$]*+\$")
_HAN = "\u4e00-\u9fff"
# Whole words of a paragraph, away from its ends, where a word may be broken.
_EXCERPT = re.compile(rf"(?<= )(?:[^\W\d_]++,? ){{4,7}}[^\W\d_]++(?=[,.]? )|[{_HAN}]{{8,16}}")
# A number with a sign or a decimal point, among words. After a Chinese character a hyphen may be that of a range.
_NUMBER = re.compile(
    rf"(?:[^\W\d]{{2}}[,:;]? \(?|[{_HAN}](?=[-−][\d.]++%|\d))([-−]\d++(?:\.\d++)?+%?|\d++\.\d++%?)"
    rf"(?=[,.;)]* [^\W\d]|[{_HAN}，。；])"
)


class Region(NamedTuple):
    label: str | None  # None: it is not known what is there
    content: str  # text with `$math$`, an equation's LaTeX or a table's HTML
    box: Box | None


def from_regions(page_id: str, regions: Sequence[Region], derivation: str, tags: Sequence[str]) -> list[Json]:
    """The page's tests, given its regions in reading order."""
    text = " ".join(_words(region) for region in regions)
    prose = [Passage(_MATH.sub("$", content), place=_place(box)) for label, content, box in regions if label in TEXTS]
    questions = [
        *_passages(prose, text),
        *_numbers(prose),
        *_nothing_invented(regions, text),
        *_equations(regions),
        *_layouts(regions),
    ]
    tables = [region.content for region in regions if region.label == "table"]
    sources = [Evidence(derivation, "", "", whole=False, questions=questions, tags=tuple(tags))]
    for table in spread(tables, TABLES):
        with suppress(Unreadable):
            if read := from_html(table, derivation):
                cells = list(spread(read.cells, CELLS))
                sources.append(Evidence(derivation, table, "", whole=False, cells=cells, tags=tuple(tags)))
    return derive(page_id, sources)


def _place(box: Box | None) -> tuple[Box, ...]:
    return (box,) if box else ()


def _words(region: Region) -> str:
    text = html.unescape(re.sub("<[^<>]*+>", " ", region.content)) if region.label == "table" else region.content
    return " ".join(text.split())


def _passages(prose: Sequence[Passage], text: str) -> Iterator[Question]:
    """That some words of a paragraph are there, and come before some of the next."""
    found = ((_EXCERPT.search(one.text, len(one.text) // 2) or _EXCERPT.search(one.text), one) for one in prose)
    excerpts = [Passage(words[0], place=paragraph.place) for words, paragraph in found if words]
    for excerpt in spread(excerpts, PASSAGES):
        yield Question("present", {"content": _forgiving(excerpt)}, set())
    for before, after in spread(list(pairwise(excerpts)), ORDERS):
        if text.count(before.text) == text.count(after.text) == 1:
            yield Question("order", {"before": _forgiving(before), "after": _forgiving(after)}, set())


def _forgiving(excerpt: Passage) -> Json:
    return arg(excerpt, max_diffs=len(excerpt.text) // 25)


def _equations(regions: Sequence[Region]) -> Iterator[Question]:
    found = [region for region in regions if region.label == "equation" and len(region.content) > SHORTEST_EQUATION + 4]
    for _, content, box in spread(found, EQUATIONS):
        latex = re.sub(r"^(?:\$+|\\\[)|(?:\$+|\\\])$", "", content.strip()).strip()
        yield Question("present", {"content": {"latex": latex, "place": _place(box)}}, {"math"})


def _numbers(prose: Sequence[Passage]) -> Iterator[Question]:
    places = {number: passage.place for passage in prose for number in _NUMBER.findall(passage.text)}
    for number in spread(list(places), NUMBERS):
        yield Question("present", {"content": {"number": number, "place": places[number]}}, set())


def _nothing_invented(regions: Sequence[Region], text: str) -> Iterator[Question]:
    """Not where a picture, a masked region or math may rightly be written as words that the gold lacks."""
    is_whole = all(region.content and region.label not in ("figure", "equation") for region in regions)
    if is_whole and len(text) >= SHORTEST_PROSE and not re.search(r"[$\\]", text):
        yield Question("no_invented_text", {"content": {"text": text}, "extra": []}, set())


def _layouts(regions: Sequence[Region]) -> Iterator[Question]:
    for region in spread([region for region in regions if region.label and region.box], LAYOUTS):
        words = _words(region)[:60] if region.label not in ("table", "equation") else ""
        passage = Passage(words or f"the {region.label}", place=_place(region.box))
        yield Question("layout_kind", {"content": arg(passage), "kind": {"value": region.label}}, set(), "blocks")
