"""The pairs of scored text among a page's matches, after a second look at the poor ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opb.scorers.omnidocbench.assign import distance
from opb.scorers.omnidocbench.items import FORMULA, INLINE, TEXT, Item
from opb.scorers.omnidocbench.match import SCORED, Budget, Match
from opb.scorers.omnidocbench.normal import INLINE_MATH, normal_formula, normal_text, without_delimiters

POOR, LEAST_GAIN = 0.45, 0.2  # the cost that earns a match a second look, and by how much another must be better
REACH = 8  # items from its present partner


class TextPair(NamedTuple):
    gold: list[Item]
    predicted: list[Item]
    normal: tuple[str, str]


def text_pairs(gold: Sequence[Item], predicted: Sequence[Item], matches: list[Match], budget: Budget) -> list[TextPair]:
    better = _second_look(gold, predicted, matches, budget)
    pairs = []
    for number, found in enumerate(matches):
        blocks = [gold[i] for i in found.gold]
        if Counter(block.category for block in blocks).most_common(1)[0][0] in SCORED:
            pieces = [predicted[j] for j in better.get(number, found.predicted)]
            text = normal_text("".join(piece.text for piece in pieces)) if number in better else _as_text(pieces)
            pairs.append(TextPair(blocks, pieces, (_as_text(blocks), text)))
    return pairs


def _as_text(items: Sequence[Item]) -> str:
    return "".join(
        normal_text(without_delimiters(item.text)) if item.category in (FORMULA, INLINE) else item.normal
        for item in items
    )


def _with_math_unrendered(item: Item) -> str:
    if item.is_formula:
        return normal_text(item.normal)
    return normal_text(INLINE_MATH.sub(lambda math: normal_formula(math[0]), item.text))


def _second_look(
    gold: Sequence[Item], predicted: Sequence[Item], matches: list[Match], budget: Budget
) -> dict[int, range]:
    """By a match's number, the run of predictions that suits it better."""
    free = set(range(len(predicted))).difference(*(found.predicted for found in matches))
    offers = []
    for number, found in enumerate(matches):
        if found.cost > POOR and len(found.gold) == 1:
            runs = _near_runs(gold[found.gold[0]], found.predicted, predicted, free, budget)
            if (best := min(runs, default=None)) and found.cost - best[0] > LEAST_GAIN:
                cost, length, _, start = best
                offers.append((found.cost - cost, number, range(start, start + length)))
    better: dict[int, range] = {}
    taken: set[int] = set()
    for _, number, run in sorted(offers, key=lambda offer: -offer[0]):
        if taken.isdisjoint(run):
            taken.update(run)
            better[number] = run
    return better


def _near_runs(
    block: Item, partners: list[int], predicted: Sequence[Item], free: set[int], budget: Budget
) -> Iterator[tuple[float, int, int, int]]:
    """Each run that is near enough to the block: its cost, its length, how far it is from the partners, its start."""
    has_math = bool(INLINE_MATH.search(block.text)) and not any(predicted[j].is_formula for j in partners)
    if block.category != "title" and not (block.category == TEXT and (has_math or len(block.normal) >= 80)):
        return
    near = range(partners[0] - REACH, partners[-1] + REACH + 1) if partners else range(len(predicted))
    usable = {
        j: _with_math_unrendered(predicted[j]) if has_math else predicted[j].normal
        for j in near
        if (j in free or j in partners) and (has_math or not predicted[j].is_formula) and budget.allows(0, 0)
    }
    text, longest, most = (_with_math_unrendered(block), 8, POOR) if has_math else (block.normal, 4, 0.35)
    for start in usable:
        joined = ""
        for j in range(start, start + longest):
            if j not in usable or not budget.allows(len(text), len(joined := joined + usable[j])):
                break
            if (cost := distance(text, joined)) <= most:
                yield cost, j + 1 - start, abs(start - partners[0]) if partners else 0, start
