"""Evidence from a transcript, Markdown or HTML file that the user keeps beside a page."""

import unicodedata
from collections.abc import Sequence

from opb.builder.source import SourcePage
from opb.dataset.dataset import MAX_TRANSCRIPT_BYTES
from opb.dataset.files import read_text
from opb.document.html import Unreadable
from opb.document.markdown import to_html
from opb.errors import OpbError
from opb.unit_tests.derive.evidence import Evidence, as_html, letters
from opb.unit_tests.derive.markup import from_html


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
    if answer and known:
        answer.whole, answer.tags = letters(answer.text) >= 0.9 * letters(known[0].text), known[0].tags
    return answer
