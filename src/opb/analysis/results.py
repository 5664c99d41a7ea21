"""One run's scores with their intervals, and the paired gaps between two runs."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from opb.analysis.bootstrap import DEFAULT, Bootstrap, Resampling
from opb.analysis.graded import Datasets, GradedRun, bring_up_to_date
from opb.analysis.verdicts import Verdicts, read_reasons, read_verdicts
from opb.errors import OpbError
from opb.grading.grades import read_inputs
from opb.runs.folder import read_summary
from opb.runs.opening import open_folder
from opb.scorers.lines import TEXT_TABLES

SECTIONS = {
    "family": "families",
    "tag": "per_tag",
    "suite": "per_suite",
    "type": "per_test_type",
    "derivation": "per_derivation",
}


def intervals(
    run: Path | str,
    slices: Sequence[str] = (),
    resampling: Resampling = DEFAULT,
    outputs: Collection[str] | None = None,
) -> dict[str, Any]:
    """A `Score` for `headline` and `text_tables`, and by name in each of `SECTIONS` and in `slices`."""
    verdicts = read_verdicts([_graded(run, Datasets())], outputs)
    bootstrap = Bootstrap(verdicts, resampling)
    scores = _measure_all(verdicts, slices, lambda *parts: bootstrap.scores(*parts)[0])
    return {"headline": bootstrap.headlines()[0], **scores}


def compare(
    run_a: Path | str,
    run_b: Path | str,
    slices: Sequence[str] = (),
    resampling: Resampling = DEFAULT,
    outputs: Collection[str] | None = None,
) -> dict[str, Any]:
    """A `Gap` wherever `intervals` has a score, and `flipped`: the tests (in any of `slices`) that just one passes."""
    datasets = Datasets()
    runs = [_graded(run_a, datasets), _graded(run_b, datasets)]
    if not _asked_alike(*runs):
        raise OpbError(
            f"{run_a} and {run_b} were graded under different tests or scorers: "
            "grade both with `opb grade RUN --dataset DATASET`"
        )
    verdicts = read_verdicts(runs, outputs)
    bootstrap = Bootstrap(verdicts, resampling)
    result = {"headline": bootstrap.headline_gap(), **_measure_all(verdicts, slices, bootstrap.gap)}

    flipped = verdicts.counted.all(axis=0) & (verdicts.passed[0] != verdicts.passed[1])
    if slices:
        flipped &= np.any([verdicts.select(expression) for expression in slices], axis=0)
    tests = verdicts.table.select(["page_id", "test_id", "test_type", "family", "tags"]).filter(flipped).to_pylist()
    reasons = read_reasons(runs[0]) | read_reasons(runs[1])
    result["flipped"] = [
        test | {"passes": "a" if first else "b", "why": reasons.get((test["page_id"], test["test_id"]), "")}
        for test, first in zip(tests, (verdicts.passed[0] > verdicts.passed[1])[flipped], strict=True)
    ]
    return result


def _measure_all(verdicts: Verdicts, slices: Sequence[str], measure: Callable[..., Any]) -> dict[str, Any]:
    result = {"text_tables": measure(*verdicts.families(TEXT_TABLES)) if "layout" in verdicts.ranked else None}
    for kind, section in SECTIONS.items():
        result[section] = {name: measure(mask) for name, mask in verdicts.slices[kind].items()}
    result["slices"] = {expression: measure(verdicts.select(expression)) for expression in slices}
    return result


def _graded(folder: Path | str, datasets: Datasets) -> GradedRun:
    """A run, named by its folder or by its scorer's."""
    path = Path(folder)
    return bring_up_to_date(open_folder(path.parent if read_summary(path) else path), datasets)


def _asked_alike(a: GradedRun, b: GradedRun) -> bool:
    """Whether the two had the same scorer, and the same tests on the pages that they share."""
    if a.summary["benchmark_version"] == b.summary["benchmark_version"]:
        return True
    ours, theirs = read_inputs(a.grades).pages, read_inputs(b.grades).pages
    same_tests = all(ours[page].question == theirs[page].question for page in ours.keys() & theirs.keys())
    return bool(ours and theirs) and same_tests and a.summary["scorer_version"] == b.summary["scorer_version"]
