"""Finish a run, or ask again for its failed pages. Example: opb resume runs/current --retry-failed"""

import argparse
from pathlib import Path

from opb.commands.flags import spending_flags
from opb.errors import OpbError
from opb.pipeline.continuing import continued
from opb.pipeline.steps import run_all
from opb.runs.opening import CURRENT
from opb.runs.run import load_run


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="the run's folder")
    parser.add_argument("--retry-failed", action="store_true", help="ask again for timeouts and outages")
    spending_flags(parser)


def run(args: argparse.Namespace) -> None:
    before = load_run(args.run)
    if before is None:
        raise OpbError(f"{args.run}: no run that opb made is there")
    job = continued(before, [f"retry_failed={str(args.retry_failed).lower()}", *args.set])
    run_all(job, yes=args.yes, as_current=args.run.resolve().name == CURRENT)
