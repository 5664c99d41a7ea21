"""Make a workspace in which DVC works as it does in opb's own checkout. Example: opb new my-benchmark"""

import argparse
from pathlib import Path

from opb.pipeline.workspace import create


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")


def run(args: argparse.Namespace) -> None:
    create(args.folder)
    print(f"Made a workspace. Next: cd {args.folder} && dvc repro")
