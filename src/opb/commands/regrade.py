"""`opb regrade`: bring kept runs to today's tests and scorer. It never calls a system."""

import argparse
from pathlib import Path

from opb.errors import OpbError
from opb.grading.beside import grade_beside
from opb.grading.ensure import grade
from opb.report import write_report
from opb.runs.folder import REPORT_STAMP, UNIT_TESTS, Run, find_runs
from opb.util import paths


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", type=Path, metavar="RUN", help="default: every run under runs/")
    parser.add_argument("--dataset", help="where the dataset is now, or a later revision (default: each run's own)")


def run(args: argparse.Namespace) -> None:
    current = Run(paths.resolve("runs/current"))
    runs = [Run(path) for path in args.runs] or [
        *find_runs(current.path.parent),
        *([current] if current.summary() else []),
    ]
    if not runs:
        raise OpbError("there are no runs under runs/")
    problems = []
    for each in runs:
        try:
            print(f"{each.path.name}: {_regrade(each, args.dataset)}")
        except OpbError as error:
            problems.append(f"{each.path.name} was left as it is: {error}")
    if problems:
        raise OpbError("\n".join(problems))


def _regrade(run: Run, source: str | None) -> str:
    dataset = run.dataset(source)
    before = run.summary() or {}
    partial = not before.get("complete", True)
    had_report = (run.path / "report" / REPORT_STAMP).exists()
    after = grade(run, dataset, partial=partial)
    for name, other in run.summaries().items():
        if name != UNIT_TESTS and "format" in other:
            grade_beside(run, dataset, other["scorer"], other["options"], partial=partial)
    if had_report:
        write_report(run)
    old, new = before.get("benchmark_version"), after["benchmark_version"]
    return f"version {new}, " + ("unchanged" if old == new else f"was {old or 'not graded'}")
