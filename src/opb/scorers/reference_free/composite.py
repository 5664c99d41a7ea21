"""The score is a weighted mean of signals, less what faults of structure cost. This module also fits the weights."""

from collections.abc import Mapping, Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# From `opb refit` on DocLayNet's pages: docs/reference-free.md has the figures.
WEIGHTS = {"reader": 1.0, "reader_strict": 0.0, "ink_budget": 0.0, "ink_f1_ocr_all": 0.0}


class Sample(msgspec.Struct):
    """An output of known quality."""

    page: str
    document: str
    quality: float
    parts: dict[str, float]


def combine(parts: Mapping[str, float], weights: Mapping[str, float]) -> float:
    """A signal that a page lacks, as ink F1 without boxes, leaves its weight to the others."""
    present = {name: weight for name, weight in weights.items() if name in parts}
    mean = sum(parts[name] * weight for name, weight in present.items()) / (sum(present.values()) or 1)
    return min(max(mean, 0.0), 1.0) * parts.get("structure", 1)


def fit(samples: Sequence[Sample], names: Sequence[str]) -> dict[str, float]:
    """Weights that sum to 1, by least squares on a scale that widens towards 1, where good parsers crowd."""
    from scipy.optimize import minimize

    values = np.array([[sample.parts.get(name, np.nan) for name in names] for sample in samples])
    quality = _widened(np.array([sample.quality for sample in samples]))

    def loss(weights: Floats) -> float:
        estimate = np.nan_to_num(values) @ weights / (~np.isnan(values) @ weights).clip(1e-9)
        return float(np.mean((_widened(estimate) - quality) ** 2))

    sum_is_one = {"type": "eq", "fun": lambda weights: weights.sum() - 1}
    even = np.full(len(names), 1 / len(names))
    found = minimize(loss, even, method="SLSQP", bounds=[(0, 1)] * len(names), constraints=sum_is_one, tol=1e-9)
    return {name: round(abs(float(weight)), 3) for name, weight in zip(names, found.x, strict=True)}


def held_out(samples: Sequence[Sample], names: Sequence[str], folds: int, seed: int) -> list[float | None]:
    """Each sample's score, by weights fitted without any page of its document."""
    documents = sorted({sample.document for sample in samples})
    fold_of = dict(zip(documents, np.random.default_rng(seed).permutation(len(documents)) % folds, strict=True))
    weights = [fit([sample for sample in samples if fold_of[sample.document] != fold], names) for fold in range(folds)]
    return [combine(sample.parts, weights[fold_of[sample.document]]) for sample in samples]


def _widened(quality: Floats) -> Floats:
    widened: Floats = np.log(1.02 - quality.clip(0, 1))
    return widened
