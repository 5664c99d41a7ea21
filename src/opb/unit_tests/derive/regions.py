"""Tests from a page whose regions are labelled and transcribed, as in a published benchmark's gold."""

import html
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from opb.document.html import Unreadable
from opb.unit_tests.derive.evidence import Evidence, Json, Passage, Question, arg, spread
from opb.unit_tests.derive.markup import from_html
from opb.unit_tests.derive.questions import derive
from opb.unit_tests.page import Box

LAYOUTS, NUMBERS = 8, 4  # the most tests of each kind on a page
OPTIONAL = ("page_furniture", "caption", "footnote")  # a right reading may leave these out, or move them

# A number with a sign or a decimal point, in words or in a script without spaces.
_EXACT_NUMBER = regex.compile(
    r"(?<=[\p{L},:;] \(?|[\p{Han}（，：])(?:[-−]\d+(?:\.\d+)?|\d+\.\d+)%?(?=[,.;)]* \p{L}|[\p{Han}，。；）])"
)


class Region(NamedTuple):
    label: str | None  # None: it is not known what is there
    content: str  # text with `$math$`, an equation's LaTeX or a table's HTML
    box: Box | None


def from_regions(page_id: str, regions: Sequence[Region], derivation: str, tags: Sequence[str]) -> list[Json]:
    """The page's tests, given its regions in reading order."""
    body = [region for region in regions if region.label not in (None, "figure", *OPTIONAL) and region.content]
    try:
        evidence = from_html("".join(map(_html, body)), derivation)
    except Unreadable:
        evidence = None
    evidence = evidence or Evidence(derivation, "", "", whole=False)
    evidence.tags = tuple(tags)
    evidence.optional = [region.content for region in regions if region not in body and region.content]
    evidence.text = " ".join([evidence.text, *evidence.optional])
    # A picture or a masked region may hold words that the gold lacks, and reading those is no invention.
    evidence.whole &= all(region.content and region.label != "figure" for region in regions)
    evidence.questions = [*_layouts(regions), *_numbers(evidence)]
    return derive(page_id, [evidence])


def _html(region: Region) -> str:
    if region.label == "table":
        return region.content
    text = html.escape(region.content.strip(), quote=False)
    if region.label == "equation":
        return f"<p>{' '.join(text.split())}</p>"
    tag = {"heading": "h2", "code": "pre"}.get(region.label or "", "p")
    return f"<{tag}>" + text.replace("\n", "<br>") + f"</{tag}>"


def _layouts(regions: Sequence[Region]) -> Iterator[Question]:
    for label, content, box in spread([region for region in regions if region.label and region.box], LAYOUTS):
        words = " ".join(content.split())[:60] if label not in ("table", "equation") else ""
        passage = Passage(words or f"the {label}", place=(box,) if box else ())
        yield Question("layout_kind", {"content": arg(passage), "kind": {"value": label}}, set(), "blocks")


def _numbers(evidence: Evidence) -> Iterator[Question]:
    numbers = dict.fromkeys(number for passage in evidence.numbers for number in _EXACT_NUMBER.findall(passage.text))
    for number in spread(list(numbers), NUMBERS):
        yield Question("present", {"content": {"number": number}}, set())
