"""Intervals by resampling documents, since one document's tests fail together.

Each document's passes and tests are counted once; a resample only weighs those counts, so all of the runs and all of
the resamples of a slice are one product of matrices. `site/assets/ranking.js` follows the same rule in the browser.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from opb.analysis.verdicts import Mask, Verdicts
from opb.errors import OpbError

Floats = NDArray[np.float64]
THIN = 20  # effective documents: below this, an interval is itself a rough guess
MAX_RESAMPLES = 20_000
_DOCUMENTS_AT_ONCE = 2_000  # bounds the memory of one product


class Resampling(msgspec.Struct, frozen=True):
    resamples: int = 2000
    seed: int = 0
    level: float = 0.95

    def __post_init__(self) -> None:
        if not 100 <= self.resamples <= MAX_RESAMPLES:
            raise OpbError(f"resamples must be from 100 to {MAX_RESAMPLES:,}, not {self.resamples}")
        if not 0 < self.level < 1:
            raise OpbError(f"level must be a share between 0 and 1, such as 0.95, not {self.level}")
        if self.seed < 0:
            raise OpbError(f"seed must be 0 or more, not {self.seed}")

    def draw(self, documents: int) -> NDArray[np.uint8]:
        """How often each document is in each resample. Row 0 takes each once, and so gives the score itself."""
        random = np.random.default_rng(self.seed)
        weights = np.ones((1 + self.resamples, documents), np.uint8)
        for row in weights[1:] if documents else []:
            row[:] = np.bincount(random.integers(documents, size=documents), minlength=documents)
        return weights


DEFAULT = Resampling()


class Estimate(msgspec.Struct, kw_only=True):
    """An interval, and the evidence under it."""

    low: float
    high: float
    tests: int
    pages: int
    documents: int
    effective_documents: float  # fewer than `documents` when a few of them hold most of the tests
    thin: bool


class Score(Estimate, kw_only=True):
    score: float
    unsupported: int  # tests of the slice that were left out


class Gap(Estimate, kw_only=True):
    a: float
    b: float
    gap: float
    excludes_zero: bool


class _Part(msgspec.Struct):
    """One of the sets of tests whose scores are averaged. Each array has a row for each run."""

    shares: Floats  # of passes; NaN for a run that can take none of the tests
    errors: Floats  # each resample's share less that, stretched because it runs narrow on few documents
    tests: Floats
    documents: Floats


class Bootstrap:
    """One set of resamples, shared by every run and slice, so that their differences are paired."""

    def __init__(self, verdicts: Verdicts, resampling: Resampling = DEFAULT) -> None:
        self.verdicts, self.level = verdicts, resampling.level
        self.weights = np.ascontiguousarray(resampling.draw(len(verdicts.documents)).T)

    def scores(self, *parts: Mask) -> list[Score | None]:
        """For each run, the mean over the parts of its share of passes; None if it cannot be tested on one of them."""
        counted = self.verdicts.counted
        if not parts:
            return [None] * len(counted)
        tests = np.any(parts, axis=0)
        evidence: dict[bytes, dict[str, Any]] = {}
        scores: list[Score | None] = []
        for taken, (score, low, high) in zip(counted & tests, self._intervals(parts).T.tolist(), strict=True):
            if math.isnan(score):
                scores.append(None)
                continue
            if (key := np.packbits(taken).tobytes()) not in evidence:  # most runs take the same tests
                evidence[key] = self._evidence(taken) | {"unsupported": int(np.count_nonzero(tests ^ taken))}
            scores.append(Score(score=score, low=low, high=high, **evidence[key]))
        return scores

    def headlines(self) -> list[Score | None]:
        scores = self.scores(*self.verdicts.headline_parts())
        return [score if has else None for score, has in zip(scores, self.verdicts.has_headline(), strict=True)]

    def gap(self, *parts: Mask) -> Gap | None:
        """The first run's score less the second's, on the tests that both can take."""
        both = self.verdicts.counted.all(axis=0)
        return self.gaps(parts, [0, 1])(0, 1) if parts and all((part & both).any() for part in parts) else None

    def headline_gap(self) -> Gap | None:
        return self.gap(*self.verdicts.headline_parts()) if all(self.verdicts.has_headline()) else None

    def gaps(self, parts: Sequence[Mask], runs: Sequence[int]) -> Callable[[int, int], Gap]:
        """A function that gives the gap between any two of these runs, on the tests that all of them can take."""
        shared = self.verdicts.counted[list(runs)].all(axis=0)
        parts = [part for part in parts if (part & shared).any()]
        resampled = [self._resample(part, np.broadcast_to(shared, self.verdicts.counted.shape)) for part in parts]
        evidence = self._evidence(np.any(parts, axis=0) & shared)
        return lambda a, b: self._gap(resampled, a, b, evidence)

    def _intervals(self, masks: Sequence[Mask]) -> Floats:
        """A row of scores, then of lower and of upper ends, with a column for each run.

        Resampling cannot show a kind of document that a part lacks: three passes in three would give 100% to 100%. So
        each part's own interval reaches at least as far as the documents that could have been missed would take it.
        """
        parts = [self._resample(mask, self.verdicts.counted) for mask in masks]
        shares, errors = np.array([part.shares for part in parts]), np.array([part.errors for part in parts])
        unseen = self._unseen(np.array([part.documents for part in parts]).clip(1))
        own = self._reach(errors)
        together = self._reach(errors.mean(axis=0)) if len(parts) > 1 else own[:, 0]
        lacking = (np.array([shares * unseen, (1 - shares) * unseen]) ** 2 - own**2).clip(0).sum(axis=1)
        (down, up), scores = np.sqrt(together**2 + lacking / len(parts) ** 2), shares.mean(axis=0)
        return np.array([scores, scores - down, scores + up]).clip(0, 1)

    def _gap(self, parts: Sequence[_Part], a: int, b: int, evidence: dict[str, Any]) -> Gap:
        """Two near copies differ on few documents, and a dataset that has too few of those makes them look nearer.

        So a gap may be larger by half of the documents that could have been missed, and smaller by such tests.
        """
        ours, theirs = (np.array([part.shares[run] for part in parts]) for run in (a, b))
        gaps, gap = ours - theirs, float(ours.mean() - theirs.mean())
        tests, documents = np.array([(part.tests[a], part.documents[a]) for part in parts]).T
        larger = self._unseen(documents) / 2
        smaller = self._unseen(tests) + self._is_few(documents) * (gaps * np.sign(gap)).clip(0)
        sides = [smaller if gap > 0 else larger, smaller if gap < 0 else larger]
        errors = np.mean([part.errors[a] - part.errors[b] for part in parts], axis=0)
        down, up = np.hypot(self._reach(errors), np.linalg.norm(sides, axis=1) / len(parts))
        low, high = float(max(gap - down, -1)), float(min(gap + up, 1))
        if self._is_few(evidence["documents"]):
            low, high = min(low, 0.0), max(high, 0.0)
        first, second = float(ours.mean()), float(theirs.mean())
        return Gap(a=first, b=second, gap=gap, low=low, high=high, excludes_zero=not low <= 0 <= high, **evidence)

    def _resample(self, part: Mask, counted: Mask) -> _Part:
        """A resample that misses the part altogether keeps the part's own score."""
        documents, counts = self.verdicts.by_document(part, counted)
        sums = np.zeros((len(counts), self.weights.shape[1]))
        for start in range(0, len(documents), _DOCUMENTS_AT_ONCE):
            some = slice(start, start + _DOCUMENTS_AT_ONCE)
            sums += counts[:, some].astype(np.float32) @ self.weights[documents[some]].astype(np.float32)
        (passes, tests), (own_passes, sizes) = np.split(sums, 2), np.split(counts, 2)
        with np.errstate(invalid="ignore"):
            shares, drawn = own_passes.sum(axis=1) / sizes.sum(axis=1), passes / tests
            stretch = 1 + 2 / _effective(sizes)
        errors = np.nan_to_num(drawn[:, 1:] - drawn[:, :1]) * stretch[:, None]
        return _Part(shares, errors, sizes.sum(axis=1), np.count_nonzero(sizes, axis=1))

    def _reach(self, errors: Floats) -> Floats:
        """How far down and how far up the percentile interval goes."""
        tail = (1 - self.level) / 2
        return np.abs(np.quantile(errors, [tail, 1 - tail], axis=-1))

    def _unseen(self, count: Floats) -> Floats:
        """The largest share of documents, or of tests, of which so many may well hold none."""
        return 1 - (1 - self.level) ** (1 / count)

    def _is_few(self, documents: Any) -> Any:
        """Whether so many documents can all lean one way by chance."""
        return 2 * 0.5**documents > 1 - self.level

    def _evidence(self, tests: Mask) -> dict[str, Any]:
        sizes = np.bincount(self.verdicts.document[tests])
        effective = float(_effective(sizes))
        return {
            "tests": int(sizes.sum()),
            "pages": int(np.count_nonzero(np.bincount(self.verdicts.page[tests]))),
            "documents": int(np.count_nonzero(sizes)),
            "effective_documents": round(effective, 1),
            "thin": effective < THIN,
        }


def _effective(sizes: NDArray[Any]) -> Any:
    """Fewer than the documents when a few of them hold most of the tests."""
    return sizes.sum(axis=-1) ** 2 / (sizes**2).sum(axis=-1)
