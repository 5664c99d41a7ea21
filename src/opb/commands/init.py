"""`opb init`: a config with every key written out, for `opb run --config`."""

import argparse

from opb.config import files as conf_files
from opb.config import loader as config
from opb.systems import catalog


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("system", metavar="SYSTEM", help="one of those that `opb systems` lists")


def run(args: argparse.Namespace) -> None:
    system = conf_files.load("system", args.system)
    options = catalog.system(args.system).options()
    references = {key: value for key, value in system.items() if "${" in repr(value)}  # which may pass secrets
    print(config.from_settings({"system": system | options | references}).to_yaml(), end="")
