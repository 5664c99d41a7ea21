"""Pairing the gold's formula rows with predicted formulas: several ways are tried, and the nearest wins."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, pairwise, product
from typing import NamedTuple

import numpy as np

from opb.scorers.omnidocbench.assign import assign, distance, distances, edits
from opb.scorers.omnidocbench.cut import MOST_ITEMS
from opb.scorers.omnidocbench.items import INLINE, Item
from opb.scorers.omnidocbench.match import Budget, Match, match

Pairing = list[list[Item]]  # for each gold row, the predictions that it takes
MOST_CUTTINGS, MOST_CUT_ROWS = 128, 8


class Offer(NamedTuple):
    pairing: Pairing
    leftovers: Collection[int] = ()  # rows that were paired only because nothing else was left; each costs 1


def offer_of(matches: Sequence[Match], predicted: Sequence[Item]) -> Offer:
    """From one match for each row, in the rows' order."""
    leftovers = {row for row, found in enumerate(matches) if found.cost == 1}
    return Offer([[predicted[j] for j in found.predicted] for found in matches], leftovers)


def pair_formulas(rows: Sequence[Item], candidates: Sequence[Item], first: Offer | None, budget: Budget) -> Pairing:
    """`first` is what came of matching the whole page."""
    best: Pairing = [[] for _ in rows]
    lowest = (np.inf, 0.0, 0)
    for pairing, leftovers in _offers(rows, candidates, first, budget):
        texts = [(row.normal, _joined(pieces)) for row, pieces in zip(rows, pairing, strict=True)]
        paired = [pair for pair in texts if pair[1]]
        weighted = sum(edits(*pair) for pair in paired) / (sum(max(map(len, pair)) for pair in paired) or 1)
        total = sum(1 if row in leftovers else distance(*pair) for row, pair in enumerate(texts))
        if (cost := (round(total, 9), weighted, -sum(map(len, pairing)))) < lowest:
            best, lowest = pairing, cost
        if not lowest[0]:
            break
    return best


def _joined(pieces: Sequence[Item]) -> str:
    return "".join(piece.normal for piece in pieces)


def _offers(rows: Sequence[Item], candidates: Sequence[Item], first: Offer | None, budget: Budget) -> Iterator[Offer]:
    if first:
        yield first
    if candidates:
        yield offer_of(sorted(match(rows, candidates, budget)), candidates)
        yield from map(Offer, _pairings(rows, candidates, budget))


def _pairings(rows: Sequence[Item], candidates: Sequence[Item], budget: Budget) -> Iterator[Pairing]:
    yield _assigned(rows, [[candidate] for candidate in candidates])
    yield _in_order(rows, [[candidate] for candidate in candidates], budget)
    split = [[row for row in candidate.rows() if row.normal] or [candidate] for candidate in candidates]
    if not len(candidates) < sum(map(len, split)) <= MOST_ITEMS:
        return
    if 2 ** sum(len(lines) - 1 for lines in split if len(lines) <= MOST_CUT_ROWS) <= MOST_CUTTINGS:
        for cutting in product(*map(_cuttings, candidates, split)):
            if budget.allows(len(_joined(rows)) + 2000, len(_joined(candidates)) + 2000):
                yield _assigned(rows, [group for groups in cutting for group in groups])
    yield _in_order(rows, split, budget)


def _assigned(rows: Sequence[Item], groups: Pairing) -> Pairing:
    partners = dict(assign(distances([row.normal for row in rows], [_joined(group) for group in groups])))
    return [groups[partners[i]] if i in partners else [] for i in range(len(rows))]


def _cuttings(formula: Item, lines: list[Item]) -> list[Pairing]:
    """Every way to cut a formula's lines into groups of neighbours."""
    cuttings = [[[formula]]]
    for count in range(1, len(lines) if len(lines) <= MOST_CUT_ROWS else 0):
        for cuts in combinations(range(1, len(lines)), count):
            cuttings.append([lines[start:stop] for start, stop in pairwise([0, *cuts, len(lines)])])
    return cuttings


def _in_order(rows: Sequence[Item], formulas: Sequence[list[Item]], budget: Budget) -> Pairing:
    """The cheapest pairing that keeps the order, where a row takes a run of neighbours and skipping either costs 1."""
    candidates = [line for lines in formulas for line in lines]
    sources = [-1 if line.category != INLINE else number for number, lines in enumerate(formulas) for line in lines]
    longest = 12 if abs(len(rows) - len(candidates)) >= 2 else 10
    runs = []
    for start in range(len(candidates)):
        for stop in range(start + 1, min(start + longest, len(candidates)) + 1):
            if sources[stop - 1] != sources[start]:
                break
            runs.append((start, stop))
    texts = [_joined(candidates[start:stop]) for start, stop in runs]
    if not budget.allows(len(_joined(rows)), sum(map(len, texts))):
        return [[] for _ in rows]
    cost = distances([row.normal for row in rows], texts)
    starts, stops = np.array(runs).T
    # What is saved against skipping everything, for each number of rows and candidates gone through.
    gains = 1 + (stops - starts) - cost
    saved = np.zeros((len(rows) + 1, len(candidates) + 1))
    for i, gain in enumerate(gains):
        saved[i + 1] = saved[i]
        np.maximum.at(saved[i + 1], stops, saved[i, starts] + gain)
        np.maximum.accumulate(saved[i + 1], out=saved[i + 1])
    pairing: Pairing = [[] for _ in rows]
    stop = len(candidates)
    for i in reversed(range(len(rows))):
        offers = np.where(stops <= stop, saved[i, starts] + gains[i], -1)
        if offers.max() >= saved[i, stop]:
            stop, end = runs[offers.argmax()]
            pairing[i] = list(candidates[stop:end])
    return pairing
