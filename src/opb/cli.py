"""The `opb` command. Each subcommand is a module of `opb.commands`, imported only when it is used."""

import argparse
import gc
import importlib
import os
import sys

from opb.errors import exit_on_error

COMMANDS = {
    "pick": "try parsers on a folder of your documents, and say which to use",
    "new": "make a workspace for `dvc repro`",
    "run": "fetch, plan, predict, grade and report, without DVC",
    "resume": "continue a run, or ask again for its failed pages",
    "init": "print a system's full config",
    "params": "compose params.yaml from conf/ and overrides",
    "systems": "list the systems, or one's options and keys",
    "predict": "send one page through one system",
    "serve": "start an open model on this GPU host",
    "grade": "grade a run or a folder of predictions",
    "regrade": "bring kept runs to the current benchmark version",
    "update": "bring every system to today's dataset, asking only for new pages",
    "collect": "bring the runs of every commit and experiment under runs/",
    "share": "add runs to the team's leaderboard under results/",
    "status": "say whether the committed results are current",
    "disk": "show what opb keeps on disk, and prune it",
    "migrate": "bring a workspace of an earlier opb up to date",
    "score": "print one page's verdicts",
    "check": "list every problem of a dataset",
    "tests": "print every test as a JSON line",
    "dataset": "build a dataset from your own documents",
    "leaderboard": "rank runs, and write the HTML report",
    "review": "correct, drop, confirm or add tests in your browser",
    "intervals": "a run's scores and slices, with 95% intervals",
    "compare": "the gap between two runs, or a gate that fails on a regression",
    "subset": "choose a few pages that rank like the full set",
    "refit": "fit the reference-free score, and measure its signals",
}


def main(argv: list[str] | None = None) -> None:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="opb", description="Which parser handles documents like yours?")
    parser.add_argument("--version", action="store_true", help="print opb's version")
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary.replace("%", "%%"), description=summary)
        if argv[:1] == [name]:
            gc.set_threshold(50_000)  # commands make many small objects and few cycles
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's idle threads spin, and workers share the cores
            module = importlib.import_module(f"opb.commands.{name}")
            module.arguments(command)
            parse = command.parse_intermixed_args if name == "run" else command.parse_args  # overrides among flags
            with exit_on_error():
                module.run(parse(argv[1:]))
            return
    if not parser.parse_args(argv).version:
        parser.error("choose a command; `opb --help` lists them")
    print("opb", importlib.import_module("importlib.metadata").version("opb"))
