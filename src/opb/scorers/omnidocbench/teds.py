"""TEDS: the edit distance between two tables' trees, as a similarity."""

from collections import defaultdict
from collections.abc import Iterator
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from opb.scorers.omnidocbench.assign import Matrix, distances

Indexes = NDArray[np.intp]


class Tree(NamedTuple):
    """A table's nodes, each after its children. Cells are leaves."""

    labels: list[tuple[str, int, int]]  # tag, colspan, rowspan
    texts: list[str]  # a cell's content, with one character for each tag in it
    starts: list[int]  # the first node of each node's subtree
    elements: int  # all but the root, those inside cells too


def work(first: Tree, second: Tree) -> int:
    """What the time and memory of comparing them grow with."""
    return prod(sum(node - start for node, start in enumerate(tree.starts)) for tree in (first, second))


def teds(gold: Tree, predicted: Tree) -> tuple[float, float]:
    """The similarity, and that of the structure alone. Like the official ones, they can be below 0."""
    elements = max(gold.elements, predicted.elements)
    if not elements:
        return 0.0, 0.0
    same_structure = gold.labels == predicted.labels and gold.starts == predicted.starts
    if same_structure and gold.texts == predicted.texts:
        return 1.0, 1.0
    numbers = {label: number for number, label in enumerate({*gold.labels, *predicted.labels})}
    differ = np.not_equal.outer(*([numbers[label] for label in tree.labels] for tree in (gold, predicted)))
    rename = np.stack([distances(gold.texts, predicted.texts), *([] if same_structure else [differ])], axis=1)
    np.maximum(rename[:, 0], differ, out=rename[:, 0])
    edits = [*tree_distances(gold.starts, predicted.starts, rename), 0.0]
    return 1 - edits[0] / elements, 1 - edits[1] / elements


def tree_distances(first: list[int], second: list[int], rename: Matrix) -> list[float]:
    """The exact ordered edit distance of two trees with equal roots, for each k of the costs `rename[node, k, node]`.

    It counts what pairing two nodes saves against deleting one and inserting the other: 2 less the renaming, plus
    the most that their descendants can save. As in Zhang and Shasha's method that takes a grid for each two inner
    nodes. Nodes of one height and about one size, such as a table's rows, share each NumPy call.
    """
    saved = np.subtract(2, rename, out=rename)
    second_batches = list(_batches(second))
    for down in _batches(first):
        for across in second_batches:
            if down.nodes.shape[1] <= across.nodes.shape[1]:
                _add_descendants(down, across, saved)
            else:
                _add_descendants(across, down, saved.T)
    return [len(first) + len(second) - float(most) for most in saved[-1, :, -1]]


class Batch(NamedTuple):
    roots: Indexes
    sizes: Indexes  # how many descendants each has
    nodes: Indexes  # a row of those for each root, padded
    before: Indexes  # for each of those, how many in its row come before its own subtree


def _batches(starts: list[int]) -> Iterator[Batch]:
    """The inner nodes, lower ones first."""
    heights: list[int] = []
    groups = defaultdict(list)
    for node, start in enumerate(starts):
        heights.append(max(heights[start:node]) + 1 if start < node else 0)
        if start < node:
            groups[heights[node], max(node - start, 8).bit_length()].append(node)
    firsts = np.array(starts)
    for _, group in sorted(groups.items()):
        roots = np.array(group)
        first = firsts[roots, None]
        sizes = roots - first[:, 0]
        nodes = np.minimum(first + np.arange(sizes.max()), roots[:, None])
        yield Batch(roots, sizes, nodes, firsts[nodes] - first)


def _add_descendants(down: Batch, across: Batch, saved: Matrix) -> None:
    """Fill the grids of every root in `down` against every one in `across`, a row at a time."""
    (tall, rows), (wide, columns), costs = down.nodes.shape, across.nodes.shape, saved.shape[1]
    grids = np.zeros((rows + 1, tall, costs, wide, columns + 1))
    flat, filled = grids.reshape((rows + 1) * tall, costs, -1), grids[..., 1:]
    earlier_rows = down.before.T * tall + np.arange(tall)
    earlier_columns = across.before + np.arange(wide)[:, None] * (columns + 1)
    for row, nodes in enumerate(down.nodes.T):
        gain = saved[nodes].take(across.nodes, axis=-1)
        gain += flat.take(earlier_rows[row], axis=0).take(earlier_columns, axis=-1)
        np.maximum.accumulate(np.maximum(gain, filled[row], out=gain), axis=-1, out=filled[row + 1])
    corners = grids[down.sizes[:, None], np.arange(tall)[:, None], :, np.arange(wide), across.sizes]
    saved[down.roots[:, None], :, across.roots] += corners
