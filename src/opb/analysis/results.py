"""One run's scores with their intervals, and what differs between two runs."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any, Generic, Literal, TypedDict, TypeVar, cast

import msgspec
import numpy as np

from opb.analysis.bootstrap import DEFAULT, Bootstrap, Gap, Resampling, Score
from opb.analysis.gate import Gate, judge, what_broke
from opb.analysis.graded import Datasets, GradedRun, bring_up_to_date
from opb.analysis.verdicts import Verdicts, read_reasons, read_verdicts
from opb.errors import OpbError
from opb.grading.grades import read_inputs
from opb.runs.folder import read_summary
from opb.runs.opening import open_folder

T = TypeVar("T")
SECTIONS = {
    "family": "families",
    "tag": "per_tag",
    "suite": "per_suite",
    "type": "per_test_type",
    "derivation": "per_derivation",
}


class Measured(TypedDict, Generic[T]):
    """A value is None where there is no test that the system can take."""

    headline: T | None
    text_tables: T | None
    families: dict[str, T | None]
    per_tag: dict[str, T | None]
    per_suite: dict[str, T | None]
    per_test_type: dict[str, T | None]
    per_derivation: dict[str, T | None]
    slices: dict[str, T | None]  # those asked for


class Flipped(TypedDict):
    """A test on which one of two runs does better."""

    page_id: str
    test_id: str
    test_type: str
    family: str
    tags: list[str]
    passes: Literal["a", "b"]
    why: str


class Gaps(Measured[Gap]):
    flipped: list[Flipped]  # in any of the slices asked for


class Pair(msgspec.Struct):
    """Two runs, on the tests that they share."""

    a: GradedRun
    b: GradedRun
    verdicts: Verdicts

    def gaps(self, slices: Sequence[str] = (), resampling: Resampling = DEFAULT) -> Gaps:
        verdicts = self.verdicts
        bootstrap = Bootstrap(verdicts, resampling)
        flipped = verdicts.counted.all(axis=0) & (verdicts.passed[0] != verdicts.passed[1])
        if slices:
            flipped &= np.any([verdicts.select(expression) for expression in slices], axis=0)
        tests = verdicts.table.select(["page_id", "test_id", "test_type", "family", "tags"]).filter(flipped).to_pylist()
        why_not = {"a": read_reasons(self.b), "b": read_reasons(self.a)}
        for test, is_first in zip(tests, (verdicts.passed[0] > verdicts.passed[1])[flipped], strict=True):
            test["passes"] = "a" if is_first else "b"
            test["why"] = why_not[test["passes"]].get((test["page_id"], test["test_id"]), "")
        return Gaps(**_measure_all(verdicts, slices, bootstrap.headline_gap(), bootstrap.gap), flipped=tests)

    def gate(
        self, slices: Sequence[str] = (), tolerance: float = 0, resampling: Resampling = DEFAULT, examples: int = 3
    ) -> Gate:
        """Whether `b` is really worse than `a`."""
        verdicts = self.verdicts
        overall, *others = judge(verdicts, slices, tolerance, resampling)
        worse = sorted((each for each in others if each.is_worse), key=lambda each: each.after - each.before)
        broke = what_broke(verdicts, read_reasons(self.b), examples)
        fixed = int(np.count_nonzero(verdicts.passed[0] < verdicts.passed[1]))
        return Gate(overall.is_worse or bool(worse), broke, fixed, overall, worse, tolerance, len(verdicts.pages))


def intervals(
    run: Path | str,
    slices: Sequence[str] = (),
    resampling: Resampling = DEFAULT,
    outputs: Collection[str] | None = None,
) -> Measured[Score]:
    verdicts = read_verdicts([_graded(run, Datasets())], outputs)
    bootstrap = Bootstrap(verdicts, resampling)
    return _measure_all(verdicts, slices, bootstrap.headlines()[0], lambda *parts: bootstrap.scores(*parts)[0])


def compare(
    run_a: Path | str,
    run_b: Path | str,
    slices: Sequence[str] = (),
    resampling: Resampling = DEFAULT,
    outputs: Collection[str] | None = None,
) -> Gaps:
    """The first run's scores less the second's, and the tests that flipped."""
    return open_pair(run_a, run_b, outputs).gaps(slices, resampling)


def gate(before: Path | str, after: Path | str, slices: Sequence[str] = (), tolerance: float = 0) -> Gate:
    """Whether `after` is really worse, overall or on a slice. `tolerance` is a share, from 0 to 1."""
    return open_pair(before, after).gate(slices, tolerance)


def open_pair(
    run_a: Path | str,
    run_b: Path | str,
    outputs: Collection[str] | None = None,
    dataset: str | None = None,
    manifest: str | None = None,
) -> Pair:
    datasets = Datasets(dataset, manifest)
    a, b = _graded(run_a, datasets), _graded(run_b, datasets)
    if not _asked_alike(a, b):
        raise OpbError(
            f"{run_a} and {run_b} were graded under different tests or scorers: "
            "grade both with `opb grade RUN --dataset DATASET`"
        )
    return Pair(a, b, read_verdicts([a, b], outputs))


def _measure_all(
    verdicts: Verdicts, slices: Sequence[str], headline: T | None, measure: Callable[..., T | None]
) -> Measured[T]:
    result: dict[str, Any] = {"headline": headline, "text_tables": measure(*verdicts.text_tables_parts())}
    for kind, section in SECTIONS.items():
        result[section] = {name: measure(mask) for name, mask in verdicts.slices[kind].items()}
    result["slices"] = {expression: measure(verdicts.select(expression)) for expression in slices}
    return cast(Measured[T], result)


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
