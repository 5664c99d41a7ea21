"""Whether a later run is really worse than an earlier one, overall or on a slice, and what broke.

Between equal systems, each document is as likely to get better as worse. So the documents' changes are given random
signs many times, and a loss is real if chance rarely makes one as clear. A slice is held against the clearest loss
that chance makes on any slice, which keeps false alarms rare however many slices there are.
"""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
import numpy as np

from opb.analysis.bootstrap import DEFAULT, Floats, Resampling
from opb.analysis.verdicts import Mask, Verdicts
from opb.errors import OpbError

ALARM_SHARE = 0.35  # of the false alarms allowed: so much for the overall score, as much for all slices, the rest spare
OVERALL = "overall"
KINDS = ("family", "tag", "suite", "type")
_DOCUMENTS_AT_ONCE = 2_000  # bounds the memory of one product


class Change(msgspec.Struct):
    """Of the overall score, or of a slice's."""

    name: str
    before: float
    after: float
    documents: int
    chance: float  # how often equal systems show so clear a loss
    is_worse: bool


class BrokenTest(msgspec.Struct):
    page_id: str
    test_id: str
    why: str


class Broken(msgspec.Struct):
    """The tests of one kind that did better before."""

    kind: str
    tests: int
    pages: int
    examples: list[BrokenTest]


class Gate(msgspec.Struct):
    regressed: bool
    broke: list[Broken]  # the kind with the most tests first
    fixed: int  # tests that do better now
    overall: Change
    worse_slices: list[Change]
    tolerance: float
    pages: int  # with tests, that both runs have


def judge(
    verdicts: Verdicts, slices: Sequence[str] = (), tolerance: float = 0, resampling: Resampling = DEFAULT
) -> list[Change]:
    """The overall change from the first run to the second, then each slice's. `tolerance` is a share, from 0 to 1.

    A test that only the first run can take counts as failed by the second: losing an output is a regression.
    """
    if not 0 <= tolerance < 1:
        raise OpbError(f"the tolerance must be from 0 to 100 points, not {100 * tolerance:g}")
    taken = verdicts.counted[0]
    every = {f"{kind}:{name}": mask for kind in KINDS for name, mask in verdicts.slices[kind].items()}
    masks = {expression: verdicts.select(expression) for expression in slices} or every
    named = {OVERALL: [part for part in verdicts.headline_parts() if (part & taken).any()]}
    if not named[OVERALL]:
        raise OpbError("the earlier run has no ranked test that the later one has too")
    named |= {name: [mask] for name, mask in masks.items() if (mask & taken).any()}

    scores, losses = zip(*(_losses(verdicts, parts, tolerance) for parts in named.values()), strict=True)
    clearness, by_chance = _flip_signs(np.array(losses), resampling)
    rivals = [by_chance[0], *[by_chance[1:].max(axis=0, initial=-np.inf)] * (len(named) - 1)]
    alarm = ALARM_SHARE * (1 - resampling.level)
    changes = []
    for (name, parts), (before, after), own, rival in zip(named.items(), scores, clearness, rivals, strict=True):
        chance = float((1 + np.count_nonzero(rival >= own - 1e-9)) / (1 + len(rival)))
        documents = len(np.unique(verdicts.document[np.any(parts, axis=0) & taken]))
        changes.append(Change(name, float(before), float(after), documents, chance, chance <= alarm))
    return changes


def what_broke(verdicts: Verdicts, reasons: dict[tuple[str, str], str], examples: int) -> list[Broken]:
    broken = verdicts.passed[0] > verdicts.passed[1]
    by_kind = defaultdict(list)
    for test in verdicts.table.select(["page_id", "test_id", "test_type"]).filter(broken).to_pylist():
        why = reasons.get((test["page_id"], test["test_id"]), "")
        kind = "the whole page failed" if why.startswith("the page failed") else test["test_type"]
        by_kind[kind].append(BrokenTest(test["page_id"], test["test_id"], why))
    found = []
    for kind, tests in by_kind.items():
        one_a_page = list({test.page_id: test for test in tests}.values())
        found.append(Broken(kind, len(tests), len(one_a_page), one_a_page[:examples]))
    return sorted(found, key=lambda kind: -kind.tests)


def _losses(verdicts: Verdicts, parts: Sequence[Mask], tolerance: float) -> tuple[Floats, Floats]:
    """The two runs' scores, and each document's share of the loss beyond the tolerance."""
    scores, losses = np.zeros(2), np.zeros(len(verdicts.documents))
    for part in parts:
        documents, (before, after, tests, _) = verdicts.by_document(part, verdicts.counted[[0, 0]])
        scores += np.array([before.sum(), after.sum()]) / tests.sum()
        losses[documents] += (before - after - tolerance * tests) / tests.sum()
    return scores / len(parts), losses


def _flip_signs(losses: Floats, resampling: Resampling) -> tuple[Floats, Floats]:
    """How clear each row's loss is, and how clear it comes out under each draw of signs."""
    losses = losses[:, losses.any(axis=0)]
    scaled = losses / np.linalg.norm(losses, axis=1, keepdims=True).clip(1e-12)
    random, by_chance = np.random.default_rng(resampling.seed), np.zeros((len(losses), resampling.resamples))
    for start in range(0, losses.shape[1], _DOCUMENTS_AT_ONCE):
        some = scaled[:, start : start + _DOCUMENTS_AT_ONCE]
        by_chance += some @ random.choice([-1.0, 1.0], (some.shape[1], resampling.resamples))
    return scaled.sum(axis=1), by_chance
