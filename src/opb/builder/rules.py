"""The ruled lines of a page, from a drawing of it without its text, so that it is all one how a PDF makes them."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

FAINTEST = 10  # grey levels between a rule, or a shaded cell, and what is beside it
SHORTEST = 6  # points
LONGEST_BREAK = 4  # pixels, where another rule crosses or between the dots of a dotted one
MAX_RULES = 2000  # each way; a photograph has any number of edges

Floats = NDArray[np.float64]


class Rules(NamedTuple):
    """In points, for text that reads upright: x runs along its lines, and y down the page."""

    across: Floats  # rows of y, first x, last x
    down: Floats  # rows of x, first y, last y

    def turned(self) -> "Rules":
        """As they lie to text that is a quarter turn further anticlockwise."""
        return Rules(self.down[:, [0, 2, 1]] * (1, -1, -1), self.across[::-1] * (-1, 1, 1))

    def stands_between(self, left: float, right: float, y: float) -> bool:
        if not len(self.down):
            return False
        first, last = self.down[:, 0].searchsorted((left, right))
        return any(top < y < bottom for _, top, bottom in self.down[first:last].tolist())

    def over(self, left: float, right: float, top: float = -np.inf, bottom: float = np.inf) -> list[float]:
        """The heights, between two, at which rules cover most of a stretch. The two edges of a rule count once."""
        first, last = self.across[:, 0].searchsorted((top, bottom))
        covered: list[list[float]] = []
        for y, start, end in self.across[first:last].tolist():
            if (length := min(end, right) - max(start, left)) > 0:
                if not covered or y - covered[-1][0] > 0.1:
                    covered.append([y, 0])
                covered[-1][1] += length
        heights = [y for y, length in covered if length > 0.85 * (right - left)]
        return [y for last_y, y in pairwise([-np.inf, *heights]) if y - last_y > 3]


def find(steps_down: NDArray[np.uint8], steps_across: NDArray[np.uint8], to_points: Floats) -> Rules:
    """The steps are each pixel's difference from the next. `to_points` is a 2 by 3 matrix, for a pixel's x, y and 1."""
    shortest = SHORTEST / np.hypot(*to_points[0, :2])
    rows, columns = np.divmod(np.flatnonzero(steps_down > FAINTEST), steps_down.shape[1])
    y, x0, x1 = _runs(rows, columns, shortest)
    rows, columns = np.divmod(np.flatnonzero(steps_across > FAINTEST), steps_across.shape[1])
    by_column = np.argsort(columns.astype(np.uint16), kind="stable")
    x, y0, y1 = _runs(columns[by_column], rows[by_column], shortest)
    level = [to_points @ [x_, y + 1, np.ones_like(y)] for x_ in (x0, x1)]
    plumb = [to_points @ [x + 1, y_, np.ones_like(x)] for y_ in (y0, y1)]
    if abs(to_points[0, 0]) < abs(to_points[0, 1]):  # the text is turned by a quarter
        level, plumb = plumb, level
    return Rules(_rows(level, along=0), _rows(plumb, along=1))


def _runs(lines: NDArray[np.intp], places: NDArray[np.intp], shortest: float) -> NDArray[np.intp]:
    """The line, start and end of each long run of pixels, which are given in order."""
    if not len(lines):
        return np.empty((3, 0), np.intp)
    breaks = np.flatnonzero((np.diff(lines) != 0) | (np.diff(places) > LONGEST_BREAK + 1))
    first, last = np.append(0, breaks + 1), np.append(breaks, len(lines) - 1)
    lengths = places[last] + 1 - places[first]
    kept = np.flatnonzero(lengths >= shortest)
    kept = kept[np.argsort(-lengths[kept], kind="stable")[:MAX_RULES]]
    return np.stack([lines[first[kept]], places[first[kept]], places[last[kept]] + 1])


def _rows(ends_of_rules: list[Floats], along: int) -> Floats:
    one, other = ends_of_rules
    ends = np.sort([one[along], other[along]], axis=0)
    rows: Floats = np.stack([one[1 - along], *ends], axis=1)
    return rows[np.argsort(rows[:, 0], kind="stable")]
