"""CDM: the share of two formulas' glyphs that are the same sign in the same place."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from opb.scorers.glyphs import Glyph
from opb.scorers.omnidocbench.assign import Matrix, assign

EM = 12 * 200 / 72.27  # pixels: the official scorer sets 12 pt type at 200 dpi
MARGIN, FIT = 8, 30  # pixels around a formula, and that a glyph may be out of place
ROUNDS, TRIALS = 5, 500
MOST_GLYPHS = 1_000  # of a formula; later ones count as wrong


def cdm(gold: Sequence[Glyph], predicted: Sequence[Glyph]) -> float:
    if not gold or not predicted:
        return 0.0
    if gold == predicted:
        return 1.0
    count = len(gold) + len(predicted)
    gold, predicted = gold[:MOST_GLYPHS], predicted[:MOST_GLYPHS]
    numbers: dict[str, int] = {}
    signs = [[numbers.setdefault(glyph.text, len(numbers)) for glyph in side] for side in (gold, predicted)]
    differ = np.not_equal.outer(*signs)
    (first, first_size), (second, second_size) = _boxes(gold), _boxes(predicted)
    apart = np.abs((first / first_size)[:, :, None] - (second / second_size).T).mean(axis=1)
    out_of_order = np.abs(np.subtract.outer(np.arange(len(gold)), np.arange(len(predicted)))) / max(differ.shape)
    rows, columns = np.array(assign(differ + 0.05 * apart + 0.15 * out_of_order)).T
    kept = _in_place(_centres(first[rows]), _centres(second[columns])) & ~differ[rows, columns]
    return round(2 * int(kept.sum()) / count, 3)


def _boxes(glyphs: Sequence[Glyph]) -> tuple[Matrix, Matrix]:
    """In the pixels of the cropped picture, and its size for each of the four edges."""
    boxes = np.array([glyph[1:] for glyph in glyphs]) * EM
    boxes += np.tile(MARGIN - boxes[:, :2].min(axis=0), 2)
    return boxes, np.tile(boxes[:, 2:].max(axis=0) + MARGIN, 2)


def _centres(boxes: Matrix) -> NDArray[np.complex128]:
    return np.asarray(boxes @ [0.5, 0.5j, 0.5, 0.5j])


# Points spread evenly over the unit square, to pick two glyphs for each trial as chance would.
_DRAWS = np.outer([0.7548776662466927, 0.5698402909980532], np.arange(1, TRIALS + 1)) % 1


def _in_place(gold: NDArray[np.complex128], predicted: NDArray[np.complex128]) -> NDArray[np.bool_]:
    """Which pairs of points fit one of a few shifts and scalings. Each round finds the one that most others fit."""
    moves = predicted - gold
    if len(gold) <= 2 or np.abs(moves - moves.mean()).max() < FIT / 2:
        return np.ones(len(gold), dtype=bool)
    kept = np.zeros(len(gold), dtype=bool)
    for _ in range(ROUNDS):
        left = (~kept).nonzero()[0]
        if len(left) <= 2:
            break
        source, target = gold[left], predicted[left]
        one = (_DRAWS[0] * len(left)).astype(int)
        other = (one + 1 + (_DRAWS[1] * (len(left) - 1)).astype(int)) % len(left)
        shift = (target[one] - source[one] + target[other] - source[other]) / 2
        scale = np.abs(target[one] - target[other]) / np.maximum(np.abs(source[one] - source[other]), 1e-6)
        centre = source.mean()
        misses = np.abs(np.outer(scale, source - centre) + shift[:, None] + (centre - target))
        fits = misses < FIT
        kept[left[fits[np.lexsort(((misses**2).sum(axis=1), -fits.sum(axis=1)))[0]]]] = True
    return kept
