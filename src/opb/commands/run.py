"""`opb run`: all five stages, without DVC."""

import argparse
from pathlib import Path

from opb.commands.flags import spending_flags
from opb.config import loader as config
from opb.pipeline.job import Job
from opb.pipeline.steps import run_all


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="such as system=tesseract rows.sample=5")
    parser.add_argument("--config", type=Path, metavar="YAML", help="start from this file, as `opb init` prints one")
    parser.add_argument("--out", type=Path, metavar="DIR", help="the folder of runs (default: runs)")
    spending_flags(parser)


def run(args: argparse.Namespace) -> None:
    overrides = args.overrides + args.set
    settings = config.from_file(args.config, overrides) if args.config else config.from_overrides(overrides)
    run_all(Job(settings, args.out), yes=args.yes)
