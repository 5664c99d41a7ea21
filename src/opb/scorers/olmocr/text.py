"""The normal form, and the tests that read the output as plain text. Each returns why it fails, or None."""

import math
import re
import unicodedata

from fuzzysearch.levenshtein import find_near_matches_levenshtein
from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from opb.dataset.olmocr import OfficialTest

STRETCH = 200  # characters; an output is searched for near matches a stretch at a time
MAX_STRETCHES = 100  # that look like the text and prove not to hold it; only an output that loops has more
LONGEST_REPEAT = 5  # characters

_MARKUP = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"<br/?>", " "),
        (r"\s+", " "),
        (r"\*\*(.*?)\*\*", r"\1"),
        (r"__(.*?)__", r"\1"),
        (r"</?b>", ""),
        (r"</?i>", ""),
        (r"\*(.*?)\*", r"\1"),
        (r"_(.*?)_", r"\1"),
    ]
]
_PLAIN = dict(zip("‘’‚“”„＿–—‑‒−\u00b5", "'''\"\"\"_-----\u03bc", strict=True))
_FANCY = re.compile(f"[{''.join(_PLAIN)}]")
_IMAGE = re.compile(r"!\[(?>.*?\]\().*?\)|(!\[.*)")  # or the rest of a line that has none, which is then not searched
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_DISALLOWED = re.compile("[\u4e00-\u9fff\u3040-\u30ff\U0001f1e0-\U0001f1ff\U0001f300-\U0001f64f\U0001f680-\U0001f6ff]")


def normal_form(text: str) -> str:
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    return _FANCY.sub(lambda found: _PLAIN[found[0]], unicodedata.normalize("NFC", text))


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 80 else f'"{text[:77]}..."'


def ratio(first: str, second: str) -> float:
    """RapidFuzz's, rounded as it was before release 4.1. The last bit decides a test that uses all its edits."""
    length = len(first) + len(second)
    return (1 - Indel.distance(first, second) / length) * 100 / 100 if length else 1.0


def least_ratio(text: str, max_diffs: int) -> float:
    return 1 - max_diffs / (len(text) or 1)


def check_presence(test: OfficialTest, output: str) -> str | None:
    """For `present` and `absent`. The output is in normal form."""
    text = normal_form(test.text)
    if not test.case_sensitive:
        text, output = text.lower(), output.lower()
    if test.first_n or test.last_n:
        output = output[: test.first_n or 0] + (output[-test.last_n :] if test.last_n else "")
    if text and text in output:
        return f"found {quoted(text)}" if test.type == "absent" else None
    best = fuzz.partial_ratio_alignment(text, output)
    assert best is not None  # it is None only below a cutoff
    nearest = output[best.dest_start : best.dest_end]
    alike = ratio(text[best.src_start : best.src_end], nearest) if text and output else best.score / 100
    needed = least_ratio(text, test.max_diffs)
    if (alike >= needed) == (test.type == "present"):
        return None
    if test.type == "absent":
        return f"found {quoted(nearest)}, which is {alike:.1%} like {quoted(text)}"
    if not alike:
        return f"not found: {quoted(text)}"
    shortfall = "a rounding error short of" if math.isclose(alike, needed) else "short of"
    return f"not found: the nearest is {quoted(nearest)}, {alike:.1%} alike, {shortfall} the {needed:.1%} needed"


def check_order(test: OfficialTest, output: str) -> str | None:
    """The output is in normal form."""
    before, after = normal_form(test.before), normal_form(test.after)
    if before and after and 0 <= output.rfind(before) < output.find(after):
        return None
    first = _near_match(before, output, test.max_diffs, last=False)
    if first is None:
        return f"the first text was not found: {quoted(before)}"
    last = _near_match(after, output, test.max_diffs, last=True)
    if last is None:
        return f"the second text was not found: {quoted(after)}"
    return None if first < last else "both texts were found, but the first does not start before the second"


def _near_match(text: str, output: str, max_diffs: int, last: bool) -> int | None:
    """Where the first or last near match starts. fuzzysearch is slow, so it sees only the likely stretches."""
    if not text:
        return None
    if not max_diffs:
        start = output.rfind(text) if last else output.find(text)
        return start if start >= 0 else None
    reach = len(text) + max_diffs
    cutoff = max(0, 100 * least_ratio(text, max_diffs) - 0.01)
    stretches = range(0, len(output) + 1, max(STRETCH, reach))
    searched = 0
    for start in reversed(stretches) if last else stretches:
        end = start + stretches.step
        stretch = output[start : end + reach]
        if len(stretch) > reach and fuzz.partial_ratio(text, stretch, score_cutoff=cutoff) < cutoff:
            continue
        # With a margin, since of matches that overlap only the best counts.
        offset = max(0, start - 2 * reach)
        starts = [offset + at for at in _best_starts(text, output[offset : end + 2 * reach], max_diffs)]
        if starts := [at for at in starts if start <= at < end]:
            return starts[-1] if last else starts[0]
        if (searched := searched + 1) == MAX_STRETCHES:
            break
    return None


def _best_starts(text: str, output: str, max_diffs: int) -> list[int]:
    """Where near matches start. Of those that overlap, the closest counts, then the longest, then the first.

    fuzzysearch's own choice follows the first two rules, and then varies from one process to the next.
    """
    found = {(match.start, match.end, match.dist) for match in find_near_matches_levenshtein(text, output, max_diffs)}
    best: list[tuple[int, int, int]] = []
    covered = 0
    for start, end, edits in sorted(found):
        rank = (edits, start - end, start)
        best.append(min(rank, best.pop()) if start < covered else rank)
        covered = max(covered, end)
    return [start for _, _, start in best]


def check_baseline(test: OfficialTest, raw: str) -> str | None:
    if test.max_length is not None:
        counted = _IMAGE.sub(r"\1", raw) if test.max_length_skips_image_alt_tags else raw
        length = sum(map(str.isalnum, counted))
        return f"{length} letters and digits, more than {test.max_length}" if length > test.max_length else None
    if not _LETTER_OR_DIGIT.search(raw):
        return "the output has no letter or digit"
    collapsed = re.sub(r"\s+", " ", raw)
    for length in range(1, min(LONGEST_REPEAT, len(collapsed) // (test.max_repeats + 1)) + 1):
        if collapsed.endswith(collapsed[-length:] * (test.max_repeats + 1)):
            return f"the output ends in more than {test.max_repeats} copies of {quoted(collapsed[-length:])}"
    if test.check_disallowed_characters and (found := _DISALLOWED.search(raw)):
        return f"the output has {quoted(found[0])}; Chinese, Japanese and emoji are not allowed"
    return None
