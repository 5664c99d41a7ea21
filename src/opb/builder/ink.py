"""Evidence from the amount of writing that a page shows, so that no page with writing passes on an empty output."""

import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from opb.builder.source import SourcePage
from opb.ocr import writing
from opb.unit_tests.derive.evidence import Evidence, Question
from opb.unit_tests.derive.places import squeezed

DERIVATION = "ink"
ENOUGH = 400  # letters, from which the tests of a text speak for the page
# A page of print gets about as many tests as it would from a text layer, and so weighs as much in a score.
CHARACTERS_A_TEST, MOST_TESTS = 25, 20
LEAST_SHARE = 0.4  # of those, where OCR gives tests too: they ask only for the phrases that two engines could read
IN_A_FIGURE = 300  # characters that a picture on a digital page may show, and a parser leave out
SURE_SHARE = 0.4  # of the estimate. A right reading has more, even in Chinese, whose characters have many strokes.


def unread(page: SourcePage, known: Sequence[Evidence]) -> int:
    """About how many characters the page shows, if its text layer holds few of them, as on a scan. Else 0."""
    layer = [evidence for evidence in known if evidence.derivation == "text_layer"]
    printed = sum(len(squeezed(evidence.text)) for evidence in layer)
    if printed >= ENOUGH or any(evidence.whole for evidence in layer):
        return 0
    shown = _characters(page.path, page.path.stat().st_mtime_ns)
    return shown if shown > 3 * printed + IN_A_FIGURE * bool(printed) else 0


def read(page: SourcePage, known: Sequence[Evidence]) -> Evidence | None:
    """Steps from one letter up to a share of the estimate. They show that text came back, not that it is right."""
    if any(evidence.whole for evidence in known) or not (shown := unread(page, known)):
        return None
    count = math.ceil(min(shown / CHARACTERS_A_TEST, MOST_TESTS) * max(LEAST_SHARE, 1 - _certain(known) / ENOUGH))
    return _wanting([1 + int(SURE_SHARE * shown * step / count) for step in range(count)])


def any_text(known: Sequence[Evidence]) -> list[Evidence]:
    """For a page whose few words give no test. One with only a running head may rightly come back empty."""
    is_written_on = any(len(squeezed(each.text)) > len(squeezed("".join(each.optional))) for each in known)
    return [_wanting([1])] if is_written_on else []


def _wanting(counts: Sequence[int]) -> Evidence:
    questions = [Question("page_has_text", {"min": {"value": count}}, set()) for count in counts]
    return Evidence(DERIVATION, html="", text="", whole=False, questions=questions)


def _certain(known: Sequence[Evidence]) -> int:
    """The letters that can be asked for. Lone words cannot, since they turn up by chance."""
    sizes = (sum(len(squeezed(text)) for text, *_ in each.passages if len(text) >= 12) for each in known)
    return max(sizes, default=0)


@lru_cache(maxsize=1)
def _characters(path: Path, modified: int) -> int:
    return writing.characters(path)
