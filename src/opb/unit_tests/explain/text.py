"""Why a text was not found: the nearest that the output has, and how it differs."""

import re
from collections.abc import Iterable

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from opb.document.fold import RAISES
from opb.document.marks import Span
from opb.unit_tests.match import Stretch, Wanted
from opb.unit_tests.page import Page
from opb.unit_tests.reason import Reason
from opb.unit_tests.text import Text, as_written, quote

PROBE = 64  # rapidfuzz aligns up to this many characters in one machine word
ALIKE = 65  # percent; below it, a nearest text would be chance
PART = 14  # characters of a text that are found by no chance
MOST_CHANGES = 3  # that a reason names
LONGEST = 2_000  # characters of a wanted text that are compared
NUMBER = re.compile(r"[s+]?\$?p?0[0pq]*+%?")  # in a text's shape

Change = tuple[Span, Span]  # in the wanted text, and in the output


def not_found(wanted: Wanted, page: Page, where: Stretch) -> Reason:
    text, said = where.text, f"wanted {quote(wanted.written)}"
    described = (alt for alt in page.document.alts if wanted.key in " ".join(alt.casefold().split()))
    if not page.alts and (alt := next(described, None)):
        return Reason(f"{said}, which is only in a picture's description: {quote(alt)}")
    if not where.key.strip():
        return Reason(f"{said}, but the output has no text")
    near = nearest(wanted, where)
    if near is None:
        return _only_in_part(wanted, where, said)
    return Reason(f"{said}, nearest {text.quote(*near)}: {difference(wanted, text, near)}", text.spot(*near))


def _only_in_part(wanted: Wanted, where: Stretch, said: str) -> Reason:
    """A parser that reads in another order has a text's beginning and its end, but not together."""
    text, key, within = where.text, as_written(wanted.key), as_written(where.key)
    parts = {}
    if len(key) > PART and (at := within.find(key[:PART])) >= 0:
        parts["beginning"] = where.start + at, where.start + at + Prefix.similarity(key, within[at:])
    if len(key) > PART and (at := within.find(key[-PART:])) >= 0:
        parts["end"] = where.start + at + PART - Postfix.similarity(key, within[: at + PART]), where.start + at + PART
    if not parts:
        return Reason(f"{said}, and nothing like it is there")
    quoted = " and ".join(f"its {name} {text.quote(*span)}" for name, span in parts.items())
    why = f"{said}, but {quoted} stand apart" if len(parts) > 1 else f"{said}, but only {quoted} is there"
    return Reason(why, text.spot(*text.trim(*next(iter(parts.values())))))


def nearest(wanted: Wanted, where: Stretch) -> Span | None:
    """The whole words of the output that are most like a text."""
    text, key, within = where.text, as_written(wanted.key[:LONGEST]), as_written(where.key)
    if (at := within.find(key)) >= 0:
        return _whole_words(text, where.start + at, where.start + at + len(key))
    if NUMBER.fullmatch(wanted.text.shape):
        numbers = [found.span() for found in NUMBER.finditer(text.shape, where.start, where.end)]
        keys = [as_written(text.key[start:end]) for start, end in numbers]
        best = process.extractOne(key, keys, scorer=Levenshtein.distance, score_cutoff=(len(key) + 1) // 4)
        return _whole_words(text, *numbers[best[2]]) if best else None
    for offset in dict.fromkeys((0, max(len(key) - PROBE, 0))):
        if probe := fuzz.partial_ratio_alignment(key[offset : offset + PROBE], within, score_cutoff=ALIKE):
            slack = 3 + len(key) // 4
            first = max(probe.dest_start - offset - slack, 0)
            start, end = _fitted(key, within[first : probe.dest_start - offset + len(key) + slack])
            starts = (start, probe.dest_start - first) if not offset and probe.dest_start < first + end else (start,)
            start = min(starts, key=lambda at: Levenshtein.distance(key, within[first + at : first + end]))
            span = _whole_words(text, where.start + first + start, where.start + first + end)
            if fuzz.ratio(key, as_written(text.key[slice(*span)])) >= (ALIKE if len(key) < PART else 50):
                return span
    return None


def _fitted(key: str, window: str) -> Span:
    """Where a text lies in a window around it: from its first stretch in common to its last."""
    blocks = Levenshtein.opcodes(key, window).as_matching_blocks()
    common = [block for block in blocks if block.size >= 3] or [max(blocks, key=lambda block: block.size)]
    first, last = common[0], common[-1]
    return max(first.b - first.a, 0), min(last.b + len(key) - last.a, len(window))


def _whole_words(text: Text, start: int, end: int) -> Span:
    start, end = text.trim(start, end)
    words, yes = text.within_word, ord("1")
    first, last = max(start - PROBE, 0), min(end + PROBE, len(text))
    while start > first and words[start] == yes:
        start -= 1
    while end < last and words[end] == yes:
        end += 1
    return start, end


def difference(wanted: Wanted, text: Text, span: Span) -> str:
    """How a stretch of the output differs from a text that it does not match."""
    ours, theirs = as_written(wanted.key[:LONGEST]), as_written(text.key[slice(*span)])
    if ours != theirs and ours in theirs:
        return "it is part of a longer word or number"
    changes = _changes(wanted, text, span, ours, theirs)
    if not changes:
        return "it is joined to what stands beside it, or its numbers are spaced differently"
    gold = wanted.text
    words = [(gold.chars[slice(*one)], text.chars[slice(*other)]) for one, other in _as_words(changes, gold, text)]
    if len(changes) == 1 and gold.shape[slice(*changes[0][0])] == "0" == text.shape[slice(*changes[0][1])]:
        return f"a digit differs ({quote(words[0][1])} for {quote(words[0][0])})"
    return listed_changes(words) + _beyond_the_budget(wanted, text, changes)


def listed_changes(changes: Iterable[tuple[str, str]]) -> str:
    """Each change is what was wanted and what stands there."""
    said = []
    for ours, theirs in dict.fromkeys(changes):
        ours, theirs = (quote(part, 50) if part.strip() else "" for part in (ours, theirs))
        said.append(f"has {theirs} for {ours}" if ours and theirs else f"lacks {ours}" if ours else f"adds {theirs}")
    more = len(said) - MOST_CHANGES
    rest = f", and differs in {more} more {'place' if more == 1 else 'places'}" if more > 0 else ""
    return f"it {', '.join(said[:MOST_CHANGES])}{rest}"


def _changes(wanted: Wanted, text: Text, span: Span, ours: str, theirs: str) -> list[Change]:
    """The differences that are not free."""
    yes, gold = ord("1"), wanted.text
    optional, loose = text.row(found for found in text.optional if span[0] < found[1]), gold.row(gold.loose)
    changes = []
    for edit in Levenshtein.opcodes(ours, theirs):
        one = range(wanted.start + edit.src_start, wanted.start + edit.src_end)
        other = range(span[0] + edit.dest_start, span[0] + edit.dest_end)
        if edit.tag == "equal":
            continue
        spaceless = text.spaceless[other.start] == yes
        free_to_lack = all(
            yes in (gold.free_spaces[at], loose[at]) or (spaceless and gold.key[at] == " ") for at in one
        )
        free_to_add = all(yes in (text.free_spaces[at], optional[at]) for at in other)
        if not (free_to_lack and free_to_add) or text.chars[other.start : other.stop] == RAISES:
            changes.append(((one.start, one.stop), (other.start, other.stop)))
    return changes


def _as_words(changes: list[Change], gold: Text, text: Text) -> list[Change]:
    """Each change with the rest of its word on both sides, and joined to the changes that it then touches."""
    words: list[Change] = []
    for (start, end), (first, last) in changes:
        ours, theirs = gold.key[start:end], text.key[first:last]
        is_whole = (
            (ours + theirs).strip() and " " in ((ours + theirs)[0], (ours + theirs)[-1]) and not (ours and theirs)
        )
        while not is_whole and start and first and _in_word(gold, start - 1) and _in_word(text, first - 1):
            start, first = start - 1, first - 1
        while not is_whole and _in_word(gold, end) and _in_word(text, last):
            end, last = end + 1, last + 1
        if words and start <= words[-1][0][1] + 1:
            (start, _), (first, _) = words.pop()
        words.append(((start, end), (first, last)))
    return words


def _in_word(text: Text, at: int) -> bool:
    return at < len(text) and text.shape[at] in "aA0spq"


def _beyond_the_budget(wanted: Wanted, text: Text, changes: list[Change]) -> str:
    if not wanted.budget:
        return ""
    edits = sum(max(one[1] - one[0], other[1] - other[0]) for one, other in changes)
    if edits > wanted.budget:
        return f" ({edits} characters differ, and {wanted.budget} may)"
    exact = (b"1" in wanted.text.fixed(*one) + text.fixed(*other) for one, other in changes)
    return " (numbers, their signs and check boxes must be exact)" if any(exact) else ""
