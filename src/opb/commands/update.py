"""Bring every system to today's dataset, asking only for the new pages. Example: opb update --set budget_usd=5"""

import argparse
from pathlib import Path

from opb.commands.flags import spending_flags
from opb.config import loader as config
from opb.errors import OpbError
from opb.pipeline.continuing import continued, latest_of_each, runs_in
from opb.pipeline.job import RUNS
from opb.pipeline.known_runs import in_results
from opb.pipeline.series import run_series
from opb.pipeline.sharing import collect
from opb.pipeline.steps import finished_run


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", type=Path, metavar="RUN", help="default: all kept and shared runs")
    spending_flags(parser)


def run(args: argparse.Namespace) -> None:
    if not args.runs and (shared := in_results()):
        list(collect(shared))
    runs = list(map(finished_run, args.runs)) or runs_in(RUNS)
    if not runs:
        raise OpbError("there are no runs under runs/")
    # Each run's own budget was for the invocation that made it.
    overrides = ["retry_failed=false", f"budget_usd={config.from_settings({}).budget_usd}", *args.set]
    jobs, problems = [], []
    for each, change in latest_of_each(runs):
        try:
            if isinstance(change, OpbError):
                raise change
            jobs += [continued(each, overrides)] if change else []
            print(f"{each.name}: {change or 'up to date'}")
        except OpbError as error:
            problems.append(f"{each.name} was left as it is: {error}")
    try:
        run_series(jobs, yes=args.yes, as_current=False)
    except OpbError as error:
        problems.append(str(error))
    if problems:
        raise OpbError("\n".join(problems))
