"""Pairing the gold's blocks with a parser's pieces, when either may have split what the other has joined."""

from bisect import insort
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from rapidfuzz.distance import LCSseq

from opb.scorers.omnidocbench.assign import Matrix, assign, distance, distances, edits
from opb.scorers.omnidocbench.items import TEXT, Item

SCORED = {TEXT, "title", "code_txt", "code_txt_caption", "reference"}
# Writing or omitting these is free.
ABSORBING = {
    *("figure_caption", "figure_footnote", "table_caption", "table_footnote", "equation_caption"),
    *("code_algorithm", "code_algorithm_caption", "header", "footer", "page_footnote", "page_number"),
}
CLOSE, TOO_FAR = 0.25, 0.7  # distances under which two items surely belong together, and over which they do not
LONGEST_RUN = 160


class Budget:
    """Steps left for a page's optional searches, of about a microsecond each. Real pages use a small part."""

    def __init__(self, steps: int = 1_500_000) -> None:
        self.steps = steps

    def allows(self, first: int, second: int) -> bool:
        """Pay for comparing two strings of these lengths."""
        self.steps -= 2 + first * second // 16_000
        return self.steps > 0


class Match(NamedTuple):
    gold: list[int]
    predicted: list[int]
    cost: float = 1.0


def match(gold: Sequence[Item], predicted: Sequence[Item], budget: Budget) -> list[Match]:
    """Matches that hold each scored gold item once. Predictions that are left over cost nothing."""
    cost = distances([item.normal for item in gold], [item.normal for item in predicted])
    if cost.shape == (1, 1):
        return [Match([0], [0], cost[0, 0])]
    absorbing = np.array([item.category in ABSORBING for item in gold], dtype=bool)
    absorbed = np.any(cost[absorbing] < CLOSE, axis=0)
    rows, columns = _where(~absorbing), _where(~absorbed)
    matches = _match([gold[i] for i in rows], [predicted[j].normal for j in columns], cost[rows][:, columns], budget)
    matches = [Match([rows[i] for i in down], [columns[j] for j in across], cost) for down, across, cost in matches]
    if absorbed.any():
        matches.append(Match(_where(absorbing), _where(absorbed), 0))
    return matches


def _where(flags: ArrayLike) -> list[int]:
    return [*np.flatnonzero(flags).tolist()]


def _match(gold: Sequence[Item], pieces: Sequence[str], cost: Matrix, budget: Budget) -> list[Match]:
    texts = [item.normal for item in gold]
    runs = _runs(texts, pieces, cost, budget)
    joined_cost = cost[:, [run.start for run in runs]]
    if joined := [number for number, run in enumerate(runs) if len(run) > 1]:
        joined_cost[:, joined] = distances(texts, [" ".join(pieces[j] for j in runs[number]) for number in joined])
    matches = {
        runs[j]: Match([i], list(runs[j]), joined_cost[i, j])
        for i, j in assign(joined_cost)
        if joined_cost[i, j] <= TOO_FAR
    }

    paired = {found.gold[0] for found in matches.values()}
    left = [i for i in range(len(gold)) if i not in paired and not gold[i].is_formula]
    spent = {j for run in matches for j in run}
    for i in left:
        holders = [j for j, piece in enumerate(pieces) if _is_inside(texts[i], piece, 0.4, budget)]
        if holders:
            insort(matches.setdefault(range(holders[0], holders[0] + 1), Match([], holders[:1])).gold, i)
            spent.update(holders)

    # Ties are common here. They fall as the official scorer's do when these are in the order of Python's sets.
    left = list(set(range(len(gold))) - {i for found in matches.values() for i in found.gold})
    free = list(set(range(len(pieces))) - spent)
    partners = {left[i]: [free[j]] for i, j in assign(cost[left][:, free])}
    return [*matches.values(), *(Match([i], partners.get(i, [])) for i in left)]


def _is_inside(part: str, whole: str, limit: float, budget: Budget, or_equal: bool = False) -> bool:
    """Whether some slice of `whole` as long as `part` is under `limit` edits a character from it."""
    size = len(part)
    if size > len(whole) or not budget.allows(size, len(whole)):
        return False
    most = int(limit * size + 1)
    while most / size > limit or (most / size == limit and not or_equal):
        most -= 1
    if size - LCSseq.similarity(part, whole) > most:
        return False
    start = 0
    while start + size <= len(whole) and budget.allows(size, size):
        excess = edits(part, whole[start : start + size]) - most
        if excess <= 0:
            return True
        start += (excess + 1) // 2  # a step changes the distance by 2 at most
    return False


def _runs(texts: Sequence[str], pieces: Sequence[str], cost: Matrix, budget: Budget) -> list[range]:
    """The pieces, with those that together come near a gold text in one run."""
    close = cost < CLOSE
    starts = _where(~close.any(axis=0))
    unsettled = set(starts)
    proposals = []
    for i in _where(~close.any(axis=1)) if starts else ():
        row = cost[i].tolist()
        grown = (_grow(texts[i], pieces, start, row[start], unsettled, budget) for start in starts)
        proposals.append(min(grown, key=lambda proposal: proposal[1]))
    chosen = {run.start: run for run in _compatible(proposals)}
    runs: list[range] = []
    while (start := runs[-1].stop if runs else 0) < len(pieces):
        runs.append(chosen.get(start, range(start, start + 1)))
    return runs


def _grow(
    text: str, pieces: Sequence[str], start: int, cost: float, unsettled: set[int], budget: Budget
) -> tuple[range, float]:
    joined, stop = pieces[start], start + 1
    while stop in unsettled and stop - start < LONGEST_RUN and len(joined) <= len(text):
        longer = f"{joined} {pieces[stop]}"
        if not budget.allows(len(text), len(longer)) or (longer_cost := distance(text, longer)) > cost:
            break
        if stop == start + 1 and not _is_inside(joined, text, 0.6, budget, or_equal=True):
            break
        if not _is_inside(pieces[stop], text, 0.6, budget):
            break
        joined, cost, stop = longer, longer_cost, stop + 1
    return range(start, stop), cost


def _compatible(proposals: list[tuple[range, float]]) -> list[range]:
    """From each group of overlapping runs, the disjoint ones of lowest mean cost."""
    groups: list[list[dict[range, float]]] = []
    reach = 0
    for run, cost in sorted(proposals, key=lambda proposal: proposal[0].start):
        if run.start >= reach:
            groups.append([])
        reach = max(reach, run.stop)
        fitting = [runs for runs in groups[-1] if run in runs or all(other.stop <= run.start for other in runs)]
        for runs in fitting:
            runs[run] = min(cost, runs.get(run, cost))
        if not fitting:
            groups[-1].append({run: cost})
    return [run for group in groups for run in min(group, key=lambda runs: sum(runs.values()) / len(runs))]
