"""The `opb` command. Each subcommand is a module of `opb.commands`, imported only when it is used."""

import argparse
import importlib
import sys

from opb.errors import exit_on_error
from opb.util.process import tune_process

# What each command does, and an example of its arguments.
COMMANDS = {
    "pick": ("try parsers on a folder of your documents, and say which to use", "my-documents --also mistral"),
    "run": ("score one system on one dataset, without DVC", "system=tesseract rows.sample=5"),
    "grade": ("score outputs that you already have, or a run", "my-outputs --dataset olmocr"),
    "leaderboard": ("rank runs, and write the HTML report", "--out board"),
    "compare": ("show the gap between two runs, or fail on a regression", "runs/old runs/new --fail-on-regression"),
    "intervals": ("show a run's scores and slices, with 95% intervals", "runs/mine --slice table"),
    "review": ("correct, drop, confirm or add tests in your browser", "runs/mine runs/theirs"),
    "systems": ("list the systems, or show one's options and keys", "gemini"),
    "predict": ("send one page through one system", "--system liteparse --page invoice.pdf"),
    "score": ("print one page's verdicts", "--pred invoice.md --gold gold/invoice.json"),
    "resume": ("finish a run, or ask again for its failed pages", "runs/current --retry-failed"),
    "serve": ("start an open model on this GPU host", "dots.mocr --port 8001"),
    "init": ("print a system's full config", "tesseract"),
    "dataset": ("build a dataset from your own documents", "build my-documents data/ours"),
    "check": ("list every problem of a dataset", "--dataset data/ours"),
    "tests": ("print every test of a dataset as a JSON line", "--dataset sample"),
    "subset": ("choose a few pages that rank systems like the full set", "--pages 30 --out few.csv"),
    "new": ("make a workspace for `dvc repro`", "my-benchmark"),
    "params": ("write params.yaml, which `dvc repro` reads", "system=tesseract"),
    "regrade": ("score kept runs again after the tests or opb have changed", "--changes"),
    "update": ("bring every system to today's dataset, asking only for new pages", ""),
    "share": ("add runs to the team's leaderboard under results/", "runs/mine"),
    "collect": ("bring the runs of every commit and experiment under runs/", ""),
    "status": ("say whether the committed results are current", ""),
    "disk": ("show what opb keeps on disk, and prune it", "--prune"),
    "migrate": ("bring a workspace of an earlier opb up to date", ""),
    "refit": ("fit the reference-free score, and measure its signals", "runs/mine runs/theirs"),
}


def main(argv: list[str] | None = None) -> None:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="opb", description="Which parser handles documents like yours?")
    parser.add_argument("--version", action="store_true", help="print opb's version")
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, (summary, example) in COMMANDS.items():
        epilog = f"example: opb {name} {example}"
        command = commands.add_parser(name, help=summary.replace("%", "%%"), description=summary, epilog=epilog)
        if argv[:1] == [name]:
            tune_process()
            module = importlib.import_module(f"opb.commands.{name}")
            module.arguments(command)
            parse = command.parse_intermixed_args if name == "run" else command.parse_args  # overrides among flags
            with exit_on_error():
                module.run(parse(argv[1:]))
            return
    if not parser.parse_args(argv).version:
        parser.error("choose a command; `opb --help` lists them")
    print("opb", importlib.import_module("importlib.metadata").version("opb"))
