"""All five stages, without DVC. Example: opb run -m system=liteparse,pdfium rows.sample=5"""

import argparse
from pathlib import Path

from opb.commands.flags import spending_flags
from opb.config import loader as config
from opb.config import sweeps
from opb.config.schema import Config
from opb.pipeline.job import Job
from opb.pipeline.series import run_series
from opb.pipeline.steps import run_all


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="such as system=tesseract rows.sample=5")
    parser.add_argument("-m", "--multirun", action="store_true", help="one run for each value, as in system=a,b")
    parser.add_argument("-c", "--cfg", choices=["job"], help="print the composed config, and run nothing")
    parser.add_argument("--resolve", action="store_true", help=argparse.SUPPRESS)  # Hydra's flag; opb always resolves
    parser.add_argument("--config", type=Path, metavar="YAML", help="start from this file, as `opb init` prints one")
    parser.add_argument("--out", type=Path, metavar="DIR", help="the folder of runs (default: runs)")
    spending_flags(parser)


def run(args: argparse.Namespace) -> None:
    overrides = args.overrides + args.set
    runs = sweeps.expand(overrides) if args.multirun else [overrides]
    configs = [_config(args.config, each, label) for each, label in zip(runs, sweeps.labels(runs), strict=True)]
    if args.cfg:
        print("---\n".join(each.to_yaml() for each in configs), end="")
    elif args.multirun:
        run_series([Job(each, args.out) for each in configs], yes=args.yes)
    else:
        run_all(Job(configs[0], args.out), yes=args.yes)


def _config(file: Path | None, overrides: list[str], label: str) -> Config:
    settings = config.from_file(file, overrides) if file else config.from_overrides(overrides)
    if label:
        settings.system["name"] = f"{settings.system['name']}-{label}"
    return settings
