"""Score one page's outputs against its gold file, and print a verdict for each test as JSON."""

import argparse
import json
from pathlib import Path

import msgspec

from opb.runs.predictions import read_prediction
from opb.unit_tests.gold import read_tests
from opb.unit_tests.score import score


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pred", type=Path, required=True, help="the page's prediction file")
    parser.add_argument("--gold", type=Path, required=True, help="the page's gold file")


def run(args: argparse.Namespace) -> None:
    verdicts = score(read_prediction(args.pred), read_tests(args.gold))
    print(json.dumps(msgspec.to_builtins(verdicts), indent=2))
