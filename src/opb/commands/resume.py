"""`opb resume`: finish a run, or ask again for its failed pages."""

import argparse
import shutil
from pathlib import Path

from opb.commands.flags import spending_flags
from opb.config import loader as config
from opb.errors import OpbError
from opb.pipeline.job import Job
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
    own = config.from_file(args.run / "config.yaml")
    settings = config.from_file(args.run / "config.yaml", args.set)
    if not any(override.startswith("retry_failed=") for override in args.set):
        settings.retry_failed = args.retry_failed
    path = args.run.resolve()
    job = Job(settings, path.parent, resuming=before)
    changed = [key for key in ("dataset", "rows") if getattr(settings, key) != getattr(own, key)]
    if job.identities != before.settings.identities:
        changed.append("system")  # its options, or a prompt or a package that was upgraded
    if changed:
        raise OpbError(f"`{changed[0]}` is not as it was for this run, so this would be another run: use `opb run`")
    if path.name == CURRENT:
        return run_all(job, yes=args.yes)

    # The run stays whole until its successor is. If a page was replaced, the successor has another name.
    job.folder = path.with_name(f".{path.name}.resuming")
    job.kept_as = path.with_name(job.name) if path.name == before.name else path
    try:
        run_all(job, yes=args.yes)
    finally:
        shutil.rmtree(job.folder, ignore_errors=True)
    if job.kept_as != path:
        shutil.rmtree(path)
