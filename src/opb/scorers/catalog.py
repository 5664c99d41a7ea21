"""Find a scorer by name. A new scorer needs a line in `BUILT_IN`, and nothing else outside its own module."""

from collections.abc import Mapping
from typing import Any

from opb.dataset.dataset import Dataset
from opb.errors import OpbError
from opb.runs.folder import REPORT
from opb.runs.summary import UNIT_TESTS
from opb.scorers.contract import Scorer
from opb.scorers.function import FunctionScorer, folder_name
from opb.util.imports import import_target
from opb.util.validate import suggest

# Each of these modules is imported by every grading, so it leaves heavy imports to its methods.
BUILT_IN = {
    UNIT_TESTS: "opb.scorers.unit_tests:UnitTests",
    "transcript": "opb.scorers.transcript:Transcript",
    "reference_free": "opb.scorers.reference_free:ReferenceFree",
    "olmocr": "opb.scorers.olmocr:Olmocr",
    "omnidocbench": "opb.scorers.omnidocbench:OmniDocBenchScore",
}


def load_scorer(target: str, options: Mapping[str, Any] | None = None) -> Scorer:
    """A built-in scorer by its name, or a user's function as `module.function`."""
    if target in BUILT_IN:
        scorer: Scorer = import_target(BUILT_IN[target])(options)
        return scorer
    if folder_name(target) == target:
        raise OpbError(f"unknown scorer {target}: {suggest(target, BUILT_IN)} (yours is module.function)")
    if folder_name(target) in ("records", "predictions", REPORT, UNIT_TESTS):
        raise OpbError(f"{target}: a run already has a folder of that name; rename the function")
    return FunctionScorer(target, options)


def ranking_scorer(dataset: Dataset) -> Scorer:
    """A benchmark's own score ranks its dataset, and the unit tests rank every other."""
    return next(scorer for scorer in map(load_scorer, reversed(BUILT_IN)) if scorer.ranks(dataset))


def default_scorers(dataset: Dataset) -> list[Scorer]:
    return list({scorer.name: scorer for scorer in (ranking_scorer(dataset), load_scorer(UNIT_TESTS))}.values())
