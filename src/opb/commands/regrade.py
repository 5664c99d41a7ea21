"""Bring kept runs to today's tests and scorer. It never calls a system. Example: opb regrade --changes"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from opb.errors import OpbError
from opb.grading.ensure import ensure_graded
from opb.pipeline.changes import changed_tests
from opb.pipeline.current import is_claimed
from opb.pipeline.job import RUNS
from opb.runs.folder import REPORT, REPORT_STAMP, read_summaries, read_summary
from opb.runs.history import earlier_grades
from opb.runs.opening import CURRENT, folders_in, open_folder
from opb.runs.outdated import what_changed
from opb.runs.run import Run
from opb.runs.summary import Summary, ranking
from opb.site.run_report import ensure_report
from opb.util.terminal import percent, printable


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", type=Path, metavar="RUN", help="default: every run under runs/")
    parser.add_argument("--dataset", help="where the dataset is now, or a later revision (default: each run's own)")
    parser.add_argument("--changes", action="store_true", help="list the tests that changed since the version before")
    parser.add_argument("--since", metavar="VERSION", help="list them since this earlier version instead")


def run(args: argparse.Namespace) -> None:
    current = RUNS / CURRENT
    runs = args.runs or [*folders_in(RUNS), *([current] if read_summaries(current) and not is_claimed(current) else [])]
    if not runs:
        raise OpbError("there are no runs under runs/")
    problems = []
    for path in runs:
        try:
            for line in _regrade(path, args):
                print(printable(line))
        except OpbError as error:
            problems.append(f"{path.name} was left as it is: {error}")
    if problems:
        raise OpbError("\n".join(problems))


def _regrade(path: Path, args: argparse.Namespace) -> Iterator[str]:
    folder = open_folder(path)
    dataset, before = folder.dataset(args.dataset), ranking(folder.summaries())
    if isinstance(folder, Run) and not args.runs and (change := what_changed(folder, dataset)):
        yield f"{path.name}: stays as it was graded, before the dataset had {change} (see `opb update`)"
        return
    had_report = (path / REPORT / REPORT_STAMP).exists()
    summaries = ensure_graded(folder, dataset)
    if had_report:
        ensure_report(folder, dataset, summaries)
    after = ranking(summaries)
    assert after is not None
    earlier = None
    if (args.changes or args.since) and isinstance(folder, Run):
        versions = earlier_grades(folder, after["scorer"])
        versions.pop(after["benchmark_version"], None)
        if args.since and args.since not in versions and args.since != after["benchmark_version"]:
            yield f"{path.name}: has no grades of {args.since}; its earlier versions: {', '.join(versions) or 'none'}"
            return
        earlier = versions.get(args.since) if args.since else next(reversed(versions.values()), None)
    yield f"{path.name}: {_difference(read_summary(earlier) if earlier else before, after)}"
    for change_of_test in changed_tests(earlier, path / after["scorer"]) if earlier else ():
        yield "  " + "  ".join(filter(None, change_of_test))


def _difference(before: Summary | None, after: Summary) -> str:
    version = f"version {after['benchmark_version']}"
    if before is None or before["benchmark_version"] == after["benchmark_version"]:
        return f"{version}, {'unchanged' if before else 'was not graded'}"
    if after.get("headline") is None:
        scores = f"text + tables {percent(before.get('text_tables'))} -> {percent(after.get('text_tables'))}"
    else:
        scores = f"headline {percent(before.get('headline'))} -> {percent(after.get('headline'))}"
    return f"{version}, was {before['benchmark_version']}; {scores}"
