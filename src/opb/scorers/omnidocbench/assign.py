"""Edit distances between lists of strings, and the cheapest one-to-one pairing."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

Matrix = NDArray[np.float64]

edits = Levenshtein.distance
distance = Levenshtein.normalized_distance  # edits over the longer length


def distances(rows: Sequence[str], columns: Sequence[str]) -> Matrix:
    """`distance` for every pair. Tables and looping outputs repeat their strings, so each is measured once."""
    row_numbers: dict[str, int] = {}
    column_numbers: dict[str, int] = {}
    down = [row_numbers.setdefault(text, len(row_numbers)) for text in rows]
    across = [column_numbers.setdefault(text, len(column_numbers)) for text in columns]
    found = process.cdist(list(row_numbers), list(column_numbers), scorer=distance, dtype=np.float64)
    return np.asarray(found.take(down, 0).take(across, 1))


def assign(cost: Matrix) -> list[tuple[int, int]]:
    """The (row, column) pairs of least total cost, by row.

    This is Crouse's shortest augmenting path method, with ties broken as in SciPy's `linear_sum_assignment`, since
    they decide which of two equal lines is paired. Importing SciPy's takes longer than scoring fifty pages.
    """
    rows, columns = cost.shape
    if rows > columns:
        return sorted((row, column) for column, row in assign(np.ascontiguousarray(cost.T)))
    row_price, column_price = np.zeros(rows), np.zeros(columns)
    owner = np.full(columns, -1)
    chosen = [-1] * rows
    for start in range(rows):
        reduced = cost[start] - column_price
        column = int(reduced.argmin())
        if owner[column] >= 0:
            column = int(np.where(owner < 0, reduced, np.inf).argmin())
        if reduced[column] == reduced.min():
            owner[column], chosen[start], row_price[start] = start, column, reduced[column]
            continue
        column, came_from = _shortest_path(cost, start, owner, row_price, column_price)
        while column >= 0:
            row = owner[column] = int(came_from[column])
            chosen[row], column = column, chosen[row]
    return list(enumerate(chosen))


def _shortest_path(
    cost: Matrix, start: int, owner: NDArray[np.int_], row_price: Matrix, column_price: Matrix
) -> tuple[int, NDArray[np.int_]]:
    """The free column nearest to the row `start`, and the row before each column on the way. Updates the prices."""
    columns = len(owner)
    length, came_from = np.full(columns, np.inf), np.full(columns, -1)
    unseen = np.arange(columns - 1, -1, -1)
    seen: list[int] = []
    row, lowest = start, 0.0
    while row >= 0:
        offer = (lowest + cost[row] - row_price[row] - column_price)[unseen]
        known = length[unseen]
        came_from[unseen[offer < known]] = row
        length[unseen] = known = np.minimum(known, offer)
        lowest = known.min()
        ties = (known == lowest).nonzero()[0]
        free = ties[owner[unseen[ties]] < 0]
        at = free[-1] if len(free) else ties[0]
        seen.append(int(unseen[at]))
        unseen[at] = unseen[-1]
        unseen = unseen[:-1]
        row = int(owner[seen[-1]])
    row_price[start] += lowest
    row_price[owner[seen[:-1]]] += lowest - length[seen[:-1]]
    column_price[seen] -= lowest - length[seen]
    return seen[-1], came_from
