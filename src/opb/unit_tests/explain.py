"""Why a text was not found: the nearest that the output has, and how it differs."""

from rapidfuzz.distance import OSA, Levenshtein
from rapidfuzz.fuzz import partial_ratio_alignment

from opb.unit_tests.equations import Symbols, readable
from opb.unit_tests.match import Stretch, Wanted
from opb.unit_tests.text import AS_WRITTEN, LINE_END_HYPHEN, Text, quote

PROBE = 64  # rapidfuzz aligns up to this many characters in one machine word


def not_found(wanted: Wanted, where: Stretch) -> str:
    return f"wanted {quote(wanted.text.chars)}, {_nearest(wanted, where)}"


def _nearest(wanted: Wanted, where: Stretch) -> str:
    text = where.text
    if not where.key.strip():
        return "but the output has no text"
    near = partial_ratio_alignment(wanted.key[:PROBE], where.key, score_cutoff=60)
    if near is None:
        return "and nothing like it is there"
    start = where.start + near.dest_start
    end = min(max(where.start + near.dest_end, start + len(wanted.key)), where.end)
    while start > where.start and text.within_word[start] == ord("1"):
        start -= 1
    while end < where.end and text.within_word[end] == ord("1"):
        end += 1
    start, end = text.trim(start, end)
    return f"nearest {text.quote(start, end)}: {_difference(wanted, text, start, end)}"


def _difference(wanted: Wanted, text: Text, start: int, end: int) -> str:
    if wanted.key in text.key[start:end]:
        return "it is part of a longer word or number"
    ours, theirs = _solid(wanted.text, wanted.start, wanted.end), _solid(text, start, end)
    edits = OSA.distance(ours, theirs)
    if not edits:
        return "its spaces differ"
    changes = _changes(ours, theirs)
    if edits <= wanted.budget + 2 and any(sign.isdigit() for change in changes for sign in "".join(change)):
        return "a digit differs"
    if edits <= wanted.budget:
        return f"it has {_instead(*changes[0])}, and its spaces or a number differ"
    count = "1 character differs" if edits == 1 else f"{edits} characters differ"
    return f"{count} ({_instead(*changes[0])}), and {wanted.budget} may"


def _solid(text: Text, start: int, end: int) -> str:
    """A stretch's key without its spaces and line-end hyphens."""
    pieces = []
    for hyphen in LINE_END_HYPHEN.finditer(text.shape, start, end):
        pieces.append(text.key[start : hyphen.start()])
        start = hyphen.end()
    return "".join([*pieces, text.key[start:end]]).replace(" ", "").translate(AS_WRITTEN)


def _changes(ours: str, theirs: str) -> list[tuple[str, str]]:
    return [
        (ours[edit.src_start : edit.src_end], theirs[edit.dest_start : edit.dest_end])
        for edit in Levenshtein.opcodes(ours, theirs)
        if edit.tag != "equal"
    ]


def _instead(ours: str, theirs: str) -> str:
    ours, theirs = (quote(readable(part), 30) if part else "nothing" for part in (ours, theirs))
    return f"{theirs} for {ours}"


def equation_not_found(wanted: Symbols, page: Symbols) -> str:
    said = f"wanted {quote(readable(wanted.line))}"
    near = partial_ratio_alignment(wanted.line[:PROBE], page.line, score_cutoff=60)
    if near is None:
        return f"{said}, and nothing like it is there"
    start = near.dest_start
    line = page.line[start : start + len(wanted.line)]
    if line == wanted.line:
        around = page.line[max(start - 6, 0) : start + len(line) + 6]
        return f"{said}, nearest {quote(readable(around))}: it is spaced apart, or part of a longer expression"
    return f"{said}, nearest {quote(readable(line))}: it has {_instead(*_changes(wanted.line, line)[0])}"
