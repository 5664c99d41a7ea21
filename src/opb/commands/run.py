"""`opb run`: all five stages, without DVC."""

import argparse
from pathlib import Path

from opb.config import loader as config
from opb.grade import grade
from opb.pipeline.job import Job
from opb.pipeline.stage import working_on
from opb.predict import from_the_start
from opb.report import report


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="such as system=tesseract rows.sample=5")
    parser.add_argument("--config", type=Path, metavar="YAML", help="start from this file, as `opb init` prints one")
    parser.add_argument("--out", type=Path, metavar="DIR", help="the folder of runs (default: runs)")
    shared_arguments(parser)


def shared_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="an override; repeatable")
    parser.add_argument("-y", "--yes", action="store_true", help="agree to an estimate that is over budget_usd")


def run(args: argparse.Namespace) -> None:
    overrides = args.overrides + args.set
    settings = config.from_file(args.config, overrides) if args.config else config.from_overrides(overrides)
    all_stages(Job(settings, args.out), yes=args.yes)


def all_stages(job: Job, *, yes: bool) -> None:
    with working_on(job.run):
        from_the_start(job, yes=yes)
        grade(job)
        report(job)
