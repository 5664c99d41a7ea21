"""`opb predict`: one page through one system, printed as its record with the outputs."""

import argparse
import sys
from pathlib import Path

import msgspec

from opb import api
from opb.commands.flags import json_options
from opb.dataset.manifest import OUTPUTS
from opb.errors import OpbError


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--system", required=True, help="one of those that `opb systems` lists")
    parser.add_argument("--page", required=True, type=Path, help="a one-page PDF or an image")
    parser.add_argument("--options", metavar="JSON", help="the system's options, inline or in a file")
    parser.add_argument("--outputs", nargs="+", choices=OUTPUTS, help="default: all that the system gives")
    parser.add_argument("--timeout", type=float, default=900, help="seconds (default: 900)")
    parser.add_argument("--retry-failed", action="store_true", help="ask again after a timeout or an outage")
    parser.add_argument("--ask-again", action=argparse.BooleanOptionalAction, help="ignore a stored answer")
    parser.add_argument("--budget-usd", type=float, default=1, metavar="USD", help="the most to spend (default: 1)")
    parser.add_argument("--allow-unknown-price", action="store_true", help="buy from a system without a price")
    parser.add_argument("--raw", action="store_true", help="also print every attempt's raw reply")


def run(args: argparse.Namespace) -> None:
    system = api.system(args.system, **json_options(args.options))
    rules = ("timeout", "budget_usd", "allow_unknown_price", "retry_failed", "ask_again")
    answer = system.predict(args.page, args.outputs, **{name: getattr(args, name) for name in rules})
    record = {name: value for name, value in msgspec.structs.asdict(answer).items() if args.raw or name != "requests"}
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(record)) + b"\n")
    if answer.error:
        raise OpbError(f"{args.page}: failed ({answer.error.cause}): {answer.error.message}")
