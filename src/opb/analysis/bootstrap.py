"""Intervals by resampling documents, since one document's tests fail together.

Each document's passes and tests are counted once; a resample only weighs those counts, so all of the runs and all of
the resamples of a slice are one product of matrices. `site/assets/scores.js` follows the same rule in the browser.
"""

from collections.abc import Sequence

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


class Bootstrap:
    """One set of resamples, shared by every run and slice, so that their differences are paired."""

    def __init__(self, verdicts: Verdicts, resampling: Resampling = DEFAULT) -> None:
        self.verdicts, self.level = verdicts, resampling.level
        self.weights = np.ascontiguousarray(resampling.draw(len(verdicts.documents)).T)

    def scores(self, *parts: Mask) -> list[Score | None]:
        """For each run, the mean over the parts of its share of passes; None if it cannot be tested on one of them."""
        verdicts = self.verdicts
        if not parts:
            return [None] * len(verdicts.passed)
        shares, tests = self._shares(parts, verdicts.counted), np.any(parts, axis=0)
        scores: list[Score | None] = []
        for draws, counted in zip(shares, verdicts.counted, strict=True):
            if np.isnan(draws[0]):
                scores.append(None)
                continue
            found = self._estimate(draws, tests & counted, is_gap=False)
            unsupported = int(tests.sum()) - found.tests
            scores.append(Score(score=float(draws[0]), unsupported=unsupported, **msgspec.structs.asdict(found)))
        return scores

    def headlines(self) -> list[Score | None]:
        scores = self.scores(*self.verdicts.headline_parts())
        return [score if has else None for score, has in zip(scores, self.verdicts.has_headline(), strict=True)]

    def headline_gap(self) -> Gap | None:
        return self.gap(*self.verdicts.headline_parts()) if all(self.verdicts.has_headline()) else None

    def gap(self, *parts: Mask) -> Gap | None:
        """The first run's score less the second's, on the tests that both can take."""
        both = self.verdicts.counted.all(axis=0)
        if not parts or not all((part & both).any() for part in parts):
            return None
        a, b = self._shares(parts, np.array([both, both]))
        found = self._estimate(a - b, np.any(parts, axis=0) & both, is_gap=True)
        if 2 * 0.5**found.documents > 1 - self.level:  # so few documents can all lean one way by chance
            found.low, found.high = min(found.low, 0.0), max(found.high, 0.0)
        return Gap(
            a=float(a[0]),
            b=float(b[0]),
            gap=float(a[0] - b[0]),
            excludes_zero=not found.low <= 0 <= found.high,
            **msgspec.structs.asdict(found),
        )

    def _shares(self, parts: Sequence[Mask], counted: Mask) -> Floats:
        """Runs by resamples. A resample that misses a part altogether keeps that part's own score."""
        total = np.zeros((len(counted), self.weights.shape[1]))
        for part in parts:
            passes, tests = np.split(self._sums(part, counted), 2)
            with np.errstate(invalid="ignore"):
                shares = passes / tests
            total += np.where(tests > 0, shares, shares[:, :1])
        return total / len(parts)

    def _sums(self, part: Mask, counted: Mask) -> Floats:
        """Each run's passes, then each run's tests, in every resample."""
        tests = np.flatnonzero(part)
        tests = tests[np.argsort(self.verdicts.document[tests], kind="stable")]
        documents, starts = np.unique(self.verdicts.document[tests], return_index=True)
        flags = np.concatenate([self.verdicts.passed[:, tests] * counted[:, tests], counted[:, tests]])
        counts = np.add.reduceat(flags, starts, axis=1, dtype=np.float32)
        sums = np.zeros((len(flags), self.weights.shape[1]))
        for start in range(0, len(documents), _DOCUMENTS_AT_ONCE):
            some = slice(start, start + _DOCUMENTS_AT_ONCE)
            sums += counts[:, some] @ self.weights[documents[some]].astype(np.float32)
        return sums

    def _estimate(self, draws: Floats, tests: Mask, *, is_gap: bool) -> Estimate:
        """The percentile interval, stretched because it runs narrow on few documents."""
        sizes = np.bincount(self.verdicts.document[tests])
        effective = float(sizes.sum() ** 2 / (sizes**2).sum())
        value, least, tail = draws[0], -1.0 if is_gap else 0.0, (1 - self.level) / 2
        low, high = value + (np.quantile(draws[1:], [tail, 1 - tail]) - value) * (1 + 2 / effective)
        if effective < THIN or not is_gap:
            # Resampling cannot show a kind of document that the dataset lacks: three passes in three would give
            # 100% to 100%. This is the largest share of documents (or flipped tests) that could have been missed.
            unseen = 1 - (1 - self.level) ** (1 / (sizes.sum() if is_gap else np.count_nonzero(sizes)))
            low, high = min(low, value + (least - value) * unseen), max(high, value + (1 - value) * unseen)
        return Estimate(
            low=max(float(low), least),
            high=min(float(high), 1.0),
            tests=int(sizes.sum()),
            pages=int(np.count_nonzero(np.bincount(self.verdicts.page[tests]))),
            documents=int(np.count_nonzero(sizes)),
            effective_documents=round(effective, 1),
            thin=effective < THIN,
        )
