"""`opb init`: a config with every key written out, for `opb run --config`."""

import argparse

from opb.config import files as conf_files
from opb.config import loader as config
from opb.systems import catalog


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("system", metavar="SYSTEM", help="one of those that `opb systems` lists")


def run(args: argparse.Namespace) -> None:
    system = conf_files.load("system", args.system)
    print(config.from_settings({"system": system | catalog.build(system).options()}).to_yaml(), end="")
