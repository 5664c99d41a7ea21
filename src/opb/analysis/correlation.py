"""How well a signal follows true quality."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

import msgspec
import numpy as np
from scipy.stats import rankdata

from opb.analysis.bootstrap import Floats, Resampling
from opb.scorers.reference_free.composite import Sample

CLEAR_GAP = 0.02  # in true quality, for two outputs of a page to count as a pair
RESAMPLES = 1000

Interval = tuple[float, float, float]  # a value, and the ends of its 95% interval


class Measures(msgspec.Struct):
    outputs: int
    spearman: Interval
    pearson: Interval
    pairs: list[bool]  # whether each is in the right order, which a tie is not


def measure(values: Sequence[float | None], samples: Sequence[Sample], seed: int = 0) -> Measures:
    """On the samples that have a value. Intervals resample documents."""
    kept = [sample for sample, value in zip(samples, values, strict=True) if value is not None]
    signal = np.array([value for value in values if value is not None])
    quality = np.array([sample.quality for sample in kept])
    documents, document = np.unique([sample.document for sample in kept], return_inverse=True)
    draws = Resampling(RESAMPLES, seed).draw(len(documents))[1:]

    def with_interval(correlation: Callable[[Floats, Floats], float]) -> Interval:
        resamples = (np.repeat(np.arange(len(kept)), draw[document]) for draw in draws)
        found = [value for some in resamples if not np.isnan(value := correlation(signal[some], quality[some]))]
        low, high = np.percentile(found, [2.5, 97.5]) if found and len(documents) > 1 else (np.nan, np.nan)
        return correlation(signal, quality), low, high

    pairs = [
        bool((signal[a] - signal[b]) * (quality[a] - quality[b]) > 0)
        for outputs in _grouped(sample.page for sample in kept)
        for a, b in combinations(outputs, 2)
        if abs(quality[a] - quality[b]) >= CLEAR_GAP
    ]
    return Measures(len(kept), with_interval(spearman), with_interval(pearson), pairs)


def pearson(a: Floats, b: Floats) -> float:
    return float(np.corrcoef(a, b)[0, 1]) if np.ptp(a) and np.ptp(b) else np.nan


def spearman(a: Floats, b: Floats) -> float:
    return pearson(rankdata(a), rankdata(b))


def _grouped(keys: Iterable[str]) -> list[list[int]]:
    indices = defaultdict(list)
    for index, key in enumerate(keys):
        indices[key].append(index)
    return list(indices.values())
