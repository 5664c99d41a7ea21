"""Replies that end in a loop: how to tell, and what to keep."""

import re

from rapidfuzz.distance import Postfix

LONGEST_UNIT = 4_000  # characters; a model may go round several whole blocks
SHORTEST_LOOP = 1_000  # characters; a page may well end with a few equal lines
SURE_LOOP = 6_000  # and with many, or with a long rule, but with no more than this
LONGEST_LOOP = 200_000  # a longer one stays, and fails its page as a runaway
WANDERING, RUN, STEP = 2_000, 8, 100  # characters: of an ending, of the runs counted in it, and of a step back
FINISHED = re.compile(r"(?:[.。!?|\]`]|</(?:table|div|p|html)>)\s*+\Z")
# Stands where a loop of words was taken out, so that the tests against surplus text still fail the page.
LOOPED = "<!-- the reply looped here -->"
ROUND_END = re.compile(r'.*?(?:</tr>|</div>|"\s*\}|\n|\\n)')


def loop_length(text: str, longest: int = LONGEST_UNIT) -> int | None:
    """The length of what the text ends by repeating. By Datalab's rule, a shorter unit takes more copies."""
    ending, at = text[-16:], len(text)
    while (at := text.rfind(ending, max(len(text) - longest - 16, 0), at - 1) + 16) >= 16:
        length = len(text) - at
        if text.endswith(text[-length:] * (5 + 12 // length)):
            return length
    return None


def is_looping(text: str) -> bool:
    """Whether to ask again. The second look finds a loop that the model closed with a few tags."""
    return any(loop_length(ending, 250) for ending in (text, text[:-50]))


def loop_mark(removed: str) -> str:
    return f"\n\n{LOOPED}" if _has_words(removed) else ""


def _has_words(text: str) -> bool:
    """The text may begin and end inside a tag."""
    return re.search(r"[^\W_]", re.sub(r"<[^<>]*+(?:>|\Z)|\A[^<>]*+>", "", text)) is not None


def without_loop(text: str, cut: bool = False) -> str:
    """The text with one round of the loop that it ends in, if it does. `cut` says that it is known to be unfinished."""
    return _without_wandering_loop(_without_exact_loop(text, cut))


def _without_wandering_loop(text: str) -> str:
    """Most real loops vary a little as they go. What tells them is a long unfinished ending with few different runs."""
    ending = text[-WANDERING:]
    if not WANDERING <= len(text) <= LONGEST_LOOP or ending.count(ending[-RUN:]) < 4 or FINISHED.search(ending[-20:]):
        return text
    known = _runs(ending)
    if len(known) > WANDERING / 8 or len(re.sub(r"<[^<>]*+>|[\W_]", "", ending)) < WANDERING / 10:
        return text
    start = len(text) - WANDERING
    while start > STEP and len((runs := _runs(text[start - STEP : start])) & known) > len(runs) / 2:
        start -= STEP
    start += STEP  # the last step back may have reached into what comes before the loop
    end = ROUND_END.match(text, start, start + STEP)
    return text[: end.end() if end else start]


def _runs(text: str) -> set[str]:
    return {text[at : at + RUN] for at in range(len(text) - RUN)}


def _without_exact_loop(text: str, cut: bool) -> str:
    body = text.rstrip()
    length = loop_length(body)
    if length is None:
        return text
    # The loop goes back as far as the text equals itself, shifted by one round.
    start = len(body) - length - Postfix.similarity(body[:-length], body[length:])
    unit, last_line = body[start : start + length], body.rpartition("\n")[2]
    may_be_finished = f"\n{last_line}\n" in unit * 2 or not _has_words(unit)
    if not (SURE_LOOP if may_be_finished and not cut else SHORTEST_LOOP) <= len(body) - start <= LONGEST_LOOP:
        return text
    kept = body[: start + 2 * length - 1]  # this holds a whole round, wherever one begins
    ends = (ROUND_END.match(kept, start + length - 1), re.compile(r".*?\s").match(kept, start + length - 1))
    return next((kept[: end.end()] for end in ends if end), kept[: start + length])
