"""What the pages of one document have in their top and bottom margins, from which running heads are known."""

from collections.abc import Collection
from contextlib import closing, suppress

import pypdfium2
import regex

from opb.unit_tests.derive.places import squeezed

MARGIN = 0.14  # of the page's height
NEARBY = (-2, -1, 1, 2)  # left and right pages often have different heads


def nearby(pdf: pypdfium2.PdfDocument | None, numbers: Collection[int]) -> dict[int, frozenset[str]]:
    """For each of a document's pages, the `key` of each margin of the pages around it."""
    if pdf is None:
        return dict.fromkeys(numbers, frozenset())
    wanted = {number + step for number in numbers for step in NEARBY}
    margins = {number: _margins(pdf, number) for number in sorted(wanted) if 0 < number <= len(pdf)}
    return {number: frozenset(key for step in NEARBY for key in margins.get(number + step, ())) for number in numbers}


def key(text: str) -> str:
    """A text without what changes from page to page."""
    return regex.sub(r"\d+", "", squeezed(text))


def _margins(pdf: pypdfium2.PdfDocument, number: int) -> list[str]:
    with suppress(pypdfium2.PdfiumError), closing(pdf[number - 1]) as page, closing(page.get_textpage()) as text:
        left, bottom, right, top = page.get_bbox()
        if page.get_rotation() % 180:
            edge = MARGIN * (right - left)
            bands = (left, bottom, left + edge, top), (right - edge, bottom, right, top)
        else:
            edge = MARGIN * (top - bottom)
            bands = (left, top - edge, right, top), (left, bottom, right, bottom + edge)
        return [key(text.get_text_bounded(*band)) for band in bands]
    return []  # a damaged page is named when its own turn comes
