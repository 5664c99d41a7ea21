"""The one way to bring grades up to date. Every stage and command that needs a score calls `ensure_graded`."""

import sys
from collections.abc import Sequence
from pathlib import Path

from opb.dataset.dataset import Dataset
from opb.errors import OpbError
from opb.grading.grader import Grader
from opb.grading.result import write_metrics
from opb.runs.folder import REPORT, REPORT_FILES, REPORT_STAMP, OutputFolder
from opb.runs.run import Run
from opb.runs.summary import UNIT_TESTS, Summary, ranking
from opb.scorers.catalog import default_scorers, load_scorer
from opb.scorers.contract import Scorer
from opb.util.files import remove_files
from opb.util.parallel import Workers


def ensure_graded(
    run: OutputFolder,
    dataset: Dataset,
    scorers: Sequence[Scorer] = (),
    *,
    partial: bool | None = None,
    workers: Workers | None = None,
    copy: Path | None = None,
) -> dict[str, Summary]:
    """Grade the pages whose inputs have changed, and return the current summaries by scorer.

    This covers `scorers`, or else the dataset's default ones, and every other scorer that has graded the run before.
    If one of those others can no longer run, its grades stay on disk and are left out of the result.

    A page without an answer is refused unless `partial`, which by default is as it was last time. `copy` is another
    folder with grades of the same outputs, to take unchanged pages from.
    """
    before = run.summaries()
    if partial is None:
        partial = not all(summary.get("complete", True) for summary in before.values())
    grader = Grader(run, dataset, partial=partial, workers=workers, copy=copy)
    summaries = {scorer.name: grader.current(scorer) for scorer in scorers or default_scorers(dataset)}
    for name, summary in before.items():
        try:
            if name not in summaries:
                summaries[name] = grader.current(load_scorer(summary["scorer"], summary["options"]))
        except OpbError as error:
            print(f"opb: {run.path / name} is left out, as it cannot be brought up to date: {error}", file=sys.stderr)

    if isinstance(run, Run) and (main := ranking(summaries)):
        write_metrics(run.path, main)
    if summaries != before and (run.path / REPORT / REPORT_STAMP).exists():
        remove_files(run.path / REPORT, REPORT_FILES.fullmatch)  # it shows the earlier grades
    return {name: summaries[name] for name in sorted(summaries, key=lambda name: (name != UNIT_TESTS, name))}
