"""Where tables without a box for each cell may be: chunks that line up both in rows and in columns."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import regex

from opb.builder.chunks import Chunk, lines
from opb.builder.rules import Rules
from opb.builder.tables.model import connected

FURTHEST, FURTHEST_OVER_RULE = 9, 40  # ems between a cell and the next written one of its column
TALLEST_ROW = 25  # ems
_SIGN = regex.compile(r"[A-Z]{0,2}\p{Sc}")
_UNIT = regex.compile(r"[千百万萬億亿円元株股人名倍件]+|[%％)\p{Sc}*〃]+|x|bps?|pts?")
_MARKER = regex.compile(r"[(（]?(?:\d{1,2}|\p{L}|[ivxIVX]{2,4})[.)）．]|[^\p{L}\p{Nd}]|※\d|o")


def without_marks(chunks: Sequence[Chunk]) -> list[Chunk]:
    """Drop list markers and loose signs, and doubt what they stand by: they may join it, or have their own cell."""
    kept = []
    for line in lines(chunks):
        for last, chunk, following in zip([None, *line], line, [*line[1:], None], strict=False):
            after_number = last and last.is_value and chunk.left - last.right < 1.5 * chunk.size
            if following and following.is_value and _SIGN.fullmatch(chunk.text):
                following.sure = False
                if last and after_number:
                    last.sure = False
            elif last and after_number and _UNIT.fullmatch(chunk.text):
                last.sure = False
            elif following and _is_marker(chunk, following) and not (last and last.is_value):
                following.sure = False
            else:
                if following and following.is_value and chunk.is_value and _SIGN.fullmatch(chunk.words[-1].text):
                    chunk.sure = following.sure = False  # the sign could be either's
                kept.append(chunk)
    return kept


def _is_marker(chunk: Chunk, following: Chunk) -> bool:
    near = following.left - chunk.right < 4 * chunk.size
    return near and not following.is_value and len(following.text) > 3 and bool(_MARKER.fullmatch(chunk.text))


def find(chunks: Sequence[Chunk], rules: Rules) -> list[list[Chunk]]:
    """Groups of chunks, each of which has a neighbour in its row as another of its column has."""
    stacked = _stacked(chunks)
    prose = _prose(stacked)
    columns = connected(pair for pair in stacked if _aligned(*pair, prose) and _near(*pair, rules))
    column_of = {chunk: number for number, column in enumerate(columns) for chunk in column}
    prose.update(*(column for column in columns if len(prose.intersection(column)) > len(column) / 2))
    rungs = defaultdict(list)
    for line in lines(chunks):
        for one, other in pairwise(line):
            if other in column_of and (not {one, other} & prose or _ruled_together(one, other, rules)):
                rungs[column_of[other]].append((one, other))
    ties = []
    for pairs in rungs.values():
        for at, (one, other) in enumerate(pairs):
            for lower, lower_other in pairs[at + 1 : at + 4]:
                if lower.overlaps(one.left, one.right) and not _apart(one, other, rules):
                    ties += [(one, other), (one, lower), (lower, lower_other)]
    return connected(ties)


def _stacked(chunks: Sequence[Chunk]) -> list[tuple[Chunk, Chunk]]:
    """Each chunk with the first that stands under it."""
    left, right, y, size = np.array([(one.left, one.right, one.y, one.size) for one in chunks]).reshape(-1, 4).T
    drop = y - y[:, None]
    under = (drop > 0.5 * size) & (drop < FURTHEST_OVER_RULE * size) & (left < right[:, None]) & (right > left[:, None])
    return [(chunk, chunks[row.argmax()]) for chunk, row in zip(chunks, under, strict=True) if row.any()]


def _near(one: Chunk, other: Chunk, rules: Rules) -> bool:
    if other.y - one.y < FURTHEST * one.size:
        return True
    between = rules.over(one.left, one.right, one.y, other.y)
    return len(between) == 1 and bool(rules.over(one.left, one.right, other.y, other.y + FURTHEST_OVER_RULE * one.size))


def _aligned(one: Chunk, other: Chunk, prose: set[Chunk]) -> bool:
    if one in prose or other in prose:
        return abs(one.left - other.left) < 0.5 * one.size
    if one.is_value and other.is_value:  # on their points, or but for a bracket
        return True
    offset = min(abs(one.left - other.left), abs(one.right - other.right), abs(one.middle - other.middle))
    over_number = other.is_value and one.width < 12 * one.size
    return (over_number or offset < 0.5 * one.size) and abs(one.size - other.size) < 0.25 * one.size


def _prose(stacked: list[tuple[Chunk, Chunk]]) -> set[Chunk]:
    """The lines of paragraphs."""
    runs = connected(
        (one, other)
        for one, other in stacked
        if one.width > 11 * one.size
        and other.y - one.y < 2.1 * one.size
        and -0.5 * one.size < one.left - other.left < 3 * one.size
        and one.width > 0.8 * other.width
        and not other.is_value
    )
    return {chunk for run in runs if len(run) > 2 and sum(map(Chunk.continues, run)) > 0.45 * len(run) for chunk in run}


def _ruled_together(one: Chunk, other: Chunk, rules: Rules) -> bool:
    """Whether both are in one row between rules, of which there are more than a page's head and foot have."""
    heights = rules.over(one.left, other.right)
    at = bisect(heights, one.y)
    return len(heights) >= 3 and 0 < at < len(heights) and heights[at] - heights[at - 1] < TALLEST_ROW * one.size


def across_a_border(one: Chunk, other: Chunk, rules: Rules) -> bool:
    """Whether a rule between them is the side of a table or a box, since no rule runs along both."""
    reach = FURTHEST_OVER_RULE * one.size
    if not rules.stands_between(one.right, other.left, one.y - 0.3 * one.size):
        return False
    return not rules.over(one.right - one.size, other.left + one.size, one.y - reach, one.y + reach)


def _apart(one: Chunk, other: Chunk, rules: Rules) -> bool:
    """Whether two chunks may be in different columns of the page. Nothing but a rule can say that they are not."""
    if other.is_value:
        return False
    if across_a_border(one, other, rules):
        return True
    if one.is_value:
        near = one.y - 10 * one.size, one.y + 10 * one.size
        return bool(rules.over(one.left, one.right, *near)) and not rules.over(one.right, other.left, *near)
    return min(one.width, other.width) > 14 * one.size and not _ruled_together(one, other, rules)
