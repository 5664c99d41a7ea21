"""A few pages that rank systems as the full set does.

A mix takes the same number of pages from each group, and scores a system by the mean over groups of its share of
passes. Mixes are arrays of page numbers, shaped (mixes, groups, pages a group).
"""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from opb.analysis.bootstrap import Floats
from opb.analysis.verdicts import Verdicts
from opb.errors import OpbError

Pages = NDArray[np.intp]
MAX_MIXES = 200_000
WINNER_MIXES = 400
FOLDS = 5
RANK_WEIGHT = 0.02  # getting every pair of systems backwards weighs as much as two points of error
NOISE_WEIGHT = 0.3
PRIOR = 20  # a page's variance is shrunk toward the typical page's, as if by this many more systems
SWEEPS = 3


class Errors(msgspec.Struct):
    """Mean absolute gaps between a mix's scores and the full set's."""

    chosen: float
    best_drawn: float
    random: float


class Subset(msgspec.Struct):
    groups: dict[str, list[str]]  # page ids
    families: list[str]  # those that every system can be tested on
    full_scores: list[float]
    scores: list[float]
    winner_wins: float  # the share of random mixes that the full set's winner wins, or ties for
    calibration: Errors
    held_out: Errors  # each system's, from a selection made without it


def choose_subset(
    verdicts: Verdicts, tags: Sequence[str] = (), *, pages: int = 20, mixes: int = 20_000, seed: int = 0
) -> Subset:
    """Groups are the `tags`, or else the suites. `pages` is rounded to the nearest multiple of the groups."""
    systems = np.arange(len(verdicts.passed))
    if len(systems) < 3:
        raise OpbError(f"a subset is calibrated and checked on at least 3 ranked runs, and there are {len(systems)}")
    if pages < 1 or not 1 <= mixes <= MAX_MIXES or seed < 0:
        raise OpbError(f"pages must be 1 or more, mixes from 1 to {MAX_MIXES:,}, and seed 0 or more")
    search = _Search(verdicts, tags, pages)
    drawn = search.draw(search.candidates(systems), mixes, seed)
    best_drawn, chosen = search.select(drawn, systems)
    random_scores = search.scores(search.draw(search.groups, WINNER_MIXES, seed + 1))

    held_out = np.zeros((2, len(systems)))
    for fold in range(min(FOLDS, len(systems))):
        out = systems % FOLDS == fold
        pair = search.select(search.draw(search.candidates(systems[~out]), mixes, seed), systems[~out])
        held_out[:, out] = search.scores(np.array(pair))[:, out]

    def errors(of_best_drawn: Floats, of_chosen: Floats) -> Errors:
        return Errors(search.error(of_chosen), search.error(of_best_drawn), search.error(random_scores))

    scores = search.scores(np.array([best_drawn, chosen]))
    ids = [[verdicts.pages[page] for page in sorted(group)] for group in chosen]
    return Subset(
        groups=dict(zip(search.names, ids, strict=True)),
        families=search.families,
        full_scores=search.full.tolist(),
        scores=scores[1].tolist(),
        winner_wins=float(np.mean(random_scores[:, search.full.argmax()] >= random_scores.max(axis=1))),
        calibration=errors(*scores),
        held_out=errors(*held_out),
    )


class _Search:
    def __init__(self, verdicts: Verdicts, tags: Sequence[str], pages: int) -> None:
        families = verdicts.labels("family")
        self.families = [
            name
            for name in verdicts.ranked
            if name in families and verdicts.counted[:, families[name]].any(axis=1).all()
        ]
        if not self.families:
            raise OpbError("these runs share no family of ranked tests")
        shared = verdicts.counted.all(axis=0)
        parts = [part & shared for part in verdicts.headline_parts(self.families)]
        self.full: Floats = np.mean([verdicts.passed[:, part].mean(axis=1) for part in parts], axis=0)

        used, count = np.any(parts, axis=0), len(verdicts.pages)
        self.tests = np.bincount(verdicts.page[used], minlength=count).astype(np.float32)
        passes = [np.bincount(verdicts.page[used], passed[used], count) for passed in verdicts.passed]
        self.passes = np.array(passes, np.float32).T.copy()  # pages by systems

        masks = {tag: verdicts.select(tag) for tag in tags} or verdicts.labels("suite")
        members = {name: np.unique(verdicts.page[mask & used]) for name, mask in masks.items()}
        self.names = [name for name in members if tags or len(members[name])]
        self.size = max(1, round(pages / len(self.names)))
        taken = np.zeros(count, bool)
        for name in sorted(self.names, key=lambda name: len(members[name])):  # a page goes to its rarest tag
            members[name] = members[name][~taken[members[name]]]
            taken[members[name]] = True
            if len(members[name]) < self.size:
                raise OpbError(
                    f"the group {name!r} has {len(members[name])} pages of its own with ranked tests, and each group "
                    f"must give {self.size}: lower --pages, or choose other groups with --tags"
                )
        self.groups: list[Pages] = [members[name].astype(np.intp) for name in self.names]

    def candidates(self, systems: Pages) -> list[Pages]:
        """Each group without the pages on which all of these systems do alike, unless too few would be left."""
        telling = np.ptp(self.passes[:, systems], axis=1) > 0
        ordered = [group[np.argsort(~telling[group], kind="stable")] for group in self.groups]
        return [group[: max(self.size, telling[group].sum())] for group in ordered]

    def draw(self, groups: list[Pages], count: int, seed: int) -> Pages:
        """Mixes without a repeated page, by Floyd's algorithm."""
        random = np.random.default_rng(seed)
        mixes = np.empty((count, len(groups), self.size), np.intp)
        for group, picks in zip(groups, mixes.swapaxes(0, 1), strict=True):
            for slot, last in enumerate(range(len(group) - self.size, len(group))):
                pick = group[random.integers(last + 1, size=count)]
                picks[:, slot] = np.where((picks[:, :slot] == pick[:, None]).any(axis=1), group[last], pick)
        return mixes

    def scores(self, mixes: Pages) -> Floats:
        """Mixes by systems."""
        total = np.zeros((len(mixes), len(self.full)))
        for picks in mixes.swapaxes(0, 1):
            total += sum(self.passes[slot] for slot in picks.T) / self.tests[picks].sum(axis=1, keepdims=True)
        return total / len(self.groups)

    def error(self, scores: Floats) -> float:
        return float(np.abs(scores - self.full).mean())

    def select(self, mixes: Pages, systems: Pages) -> tuple[Pages, Pages]:
        """The mix that best matches these systems' full scores and ranks, and that mix refined."""
        best = mixes[self._loss(self.scores(mixes)[:, systems], systems).argmin()]
        return best, self._refine(best, systems)

    def _loss(self, scores: Floats, systems: Pages, noise: Floats | float = 0) -> Floats:
        full = self.full[systems]
        ordered = scores[:, np.argsort(full)]
        swapped = sum((ordered[:, [i]] >= ordered[:, i + 1 :]).sum(axis=1) for i in range(len(full) - 1))
        pairs = len(full) * (len(full) - 1) / 2
        return np.asarray(np.sqrt(((scores - full) ** 2).mean(axis=1) + noise) + RANK_WEIGHT * swapped / pairs)

    def _refine(self, mix: Pages, systems: Pages) -> Pages:
        """Swap pages while that lowers the error to be expected on a new system.

        Among many mixes, one fits the known systems by luck. So each page also costs the variance of its passes
        around what a system's full score predicts: luck that a new system will not share.
        """
        passes, tests = self.passes[:, systems], self.tests
        surprise = passes - tests[:, None] * self.full[systems]
        variance = surprise.var(axis=1, ddof=1)
        typical = tests * variance.sum() / tests.sum()
        variance = (len(systems) * variance + PRIOR * typical) / (len(systems) + PRIOR)

        mix, candidates, groups = mix.copy(), self.candidates(systems), len(mix)
        for _, group, slot in np.ndindex(SWEEPS, groups, self.size):
            others, kept = np.delete(mix, group, axis=0), np.delete(mix[group], slot)
            options = np.setdiff1d(candidates[group], kept)
            sizes, size = tests[others].sum(axis=1), tests[kept].sum() + tests[options]
            shares = (passes[others].sum(axis=1) / sizes[:, None]).sum(axis=0)
            shares = shares + (passes[kept].sum(axis=0) + passes[options]) / size[:, None]
            noise = (variance[others].sum(axis=1) / sizes**2).sum()
            noise = noise + (variance[kept].sum() + variance[options]) / size**2
            mix[group, slot] = options[self._loss(shares / groups, systems, NOISE_WEIGHT * noise / groups**2).argmin()]
        return mix
