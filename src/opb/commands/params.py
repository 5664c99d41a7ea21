"""Compose params.yaml for `dvc repro`, as `dvc exp run` does for itself. Example: opb params +experiment=nightly"""

import argparse

from opb.config import loader as config
from opb.pipeline.current import require_workspace
from opb.pipeline.workspace import write_params


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="such as system=tesseract rows.sample=5")
    parser.add_argument("-c", "--cfg", choices=["job"], help="print the composed config, and write nothing")


def run(args: argparse.Namespace) -> None:
    if args.cfg:
        print(config.from_overrides(args.overrides).to_yaml(), end="")
        return
    require_workspace()
    write_params(args.overrides)
    print("Wrote params.yaml. Next: dvc repro")
