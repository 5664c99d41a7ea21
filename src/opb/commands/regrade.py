"""`opb regrade`: bring kept runs to today's tests and scorer. It never calls a system."""

import argparse
from pathlib import Path

from opb.errors import OpbError
from opb.grading.ensure import ensure_graded
from opb.runs.folder import REPORT, REPORT_STAMP, read_summaries
from opb.runs.opening import CURRENT, folders_in, open_folder
from opb.runs.summary import ranking
from opb.site.run_report import ensure_report
from opb.util import paths


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", type=Path, metavar="RUN", help="default: every run under runs/")
    parser.add_argument("--dataset", help="where the dataset is now, or a later revision (default: each run's own)")


def run(args: argparse.Namespace) -> None:
    current = paths.resolve("runs") / CURRENT
    runs = args.runs or [*folders_in(current.parent), *([current] if read_summaries(current) else [])]
    if not runs:
        raise OpbError("there are no runs under runs/")
    problems = []
    for path in runs:
        try:
            print(f"{path.name}: {_regrade(path, args.dataset)}")
        except OpbError as error:
            problems.append(f"{path.name} was left as it is: {error}")
    if problems:
        raise OpbError("\n".join(problems))


def _regrade(path: Path, source: str | None) -> str:
    folder = open_folder(path)
    dataset, before = folder.dataset(source), folder.summaries()
    had_report = (path / REPORT / REPORT_STAMP).exists()
    after = ensure_graded(folder, dataset)
    if had_report:
        ensure_report(folder, dataset, after)
    old, new = (summary and summary["benchmark_version"] for summary in map(ranking, (before, after)))
    return f"version {new}, " + ("unchanged" if old == new else f"was {old or 'not graded'}")
