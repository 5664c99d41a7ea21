"""Evidence from a transcript, Markdown or HTML file that the user keeps beside a page."""

import unicodedata
from collections.abc import Sequence

from opb.builder.source import SourcePage
from opb.dataset.dataset import MAX_TRANSCRIPT_BYTES
from opb.dataset.files import read_text
from opb.document.html import Unreadable
from opb.document.markdown import to_html
from opb.errors import OpbError
from opb.ocr import writing
from opb.unit_tests.derive.evidence import Evidence, as_html
from opb.unit_tests.derive.markup import from_html
from opb.unit_tests.derive.places import squeezed

# A whole page's letters and digits, as shares of the estimate from its ink. Chinese and Japanese come lowest.
FEWEST, FEWEST_IN_TABLES, MOST = 0.55, 0.85, 1.35


def read(page: SourcePage, known: Sequence[Evidence]) -> Evidence | None:
    if not (path := page.answer):
        return None
    content, suffix = unicodedata.normalize("NFC", read_text(path, MAX_TRANSCRIPT_BYTES)), path.suffix.lower()
    if suffix == ".txt":
        derivation, html = "transcript", as_html(content)
    else:
        derivation, html = ("html", content) if suffix.startswith(".htm") else ("markdown", to_html(content))
    try:
        answer = from_html(html, derivation)
    except Unreadable as error:
        raise OpbError(f"{path}: too large for one page ({error})") from error
    if answer and suffix == ".txt":
        answer.text = content.strip()
    if answer:
        answer.tags = next((other.tags for other in known if other.tags), ())
        _weigh(answer, page, known)
    return answer


def _weigh(answer: Evidence, page: SourcePage, known: Sequence[Evidence]) -> None:
    """Is it the whole page, or only a table or a few fields? Even a whole one may leave out a little."""
    size = _size(answer.text)
    answer.whole = all(size >= 0.9 * (_size(other.text) - _size(*other.optional)) for other in known)
    answer.also = [other.text for other in known if other.text]
    if answer.whole and not any(other.whole for other in known):
        shown = writing.characters(page.path)
        answer.whole = size >= (FEWEST if answer.orders or not answer.cells else FEWEST_IN_TABLES) * shown
        answer.may_lack = max(0, round(MOST * shown) - size)


def _size(*texts: str) -> int:
    return len(squeezed("".join(texts)))
