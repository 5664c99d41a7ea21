"""`opb systems [NAME]`: every system in a line, or one system's options."""

import argparse
import json
import os
import typing

from opb.config import files as conf_files
from opb.errors import OpbError
from opb.systems import catalog
from opb.systems.contract import System
from opb.util.terminal import print_table

KINDS = {"vendor": "hosted", "server": "served", "local": "local"}
COLUMNS = ["runs", "outputs", "run for real", "$/1,000 pages", "keys"]
LEGEND = [
    "★ helped to make the tests of the published dataset, which favours it there.",
    "Run for real: whether opb's adapter has met the parser itself, or only a stand-in for it.",
    "Prices are estimates. `opb systems NAME` shows one system's options.",
]


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="show this system's options")


def run(args: argparse.Namespace) -> None:
    if args.name:
        describe(catalog.without_secrets(catalog.system(args.name)))
        return
    rows, problems = [], []
    for name in conf_files.names("system"):
        try:
            system = catalog.system(name)
            rows.append([starred(name, system), *facts(system)])
        except OpbError as error:  # one broken config must not hide the others
            problems.append(f"{name}: {error}")
    print_table([["system", *COLUMNS], *sorted(rows, key=lambda row: row[1])], left=None)
    print("", *problems, *LEGEND, sep="\n")


def starred(name: str, system: System) -> str:
    return name + " ★" * system.about.made_tests


def facts(system: System) -> list[str]:
    """One for each of `COLUMNS`."""
    run_for_real = "yes" if system.about.run_for_real else "no"
    return [KINDS[system.runs_on], ", ".join(system.gives()), run_for_real, price(system), keys(system)]


def describe(system: System) -> None:
    rows = [*zip(COLUMNS, facts(system), strict=True), ("note", system.about.note)]
    title = [starred(system.name, system), system.about.title]
    print_table([title, *([name, fact] for name, fact in rows if fact)], left=None)
    types = typing.get_type_hints(type(system))
    options = [
        [f"system.{name}", type_name(types[name]), json.dumps(value, ensure_ascii=False)]
        for name, value in system.options().items()
        if name not in ("name", "about")
    ]
    if options:
        print()
        print_table([["option", "type", "value"], *options], left=None)


def price(system: System) -> str:
    if system.runs_on != "vendor":
        return "your GPU" if system.runs_on == "server" else "your CPU"
    estimates = [system.estimate(request) for request in system.requests(system.gives())]
    return "unknown" if None in estimates else f"{1000 * sum(filter(None, estimates)):.2f}"


def keys(system: System) -> str:
    return ", ".join(f"{name} ({'set' if os.environ.get(name) else 'not set'})" for name in system.keys())  # noqa: SIM118


def type_name(kind: object) -> str:
    """A type as a config's author would say it, such as `grid | pixels` or `int | null`."""
    if typing.get_origin(kind) is typing.Literal:
        return " | ".join(map(str, typing.get_args(kind)))
    if "Union" in str(typing.get_origin(kind)):
        return " | ".join(map(type_name, typing.get_args(kind)))
    if hasattr(kind, "__struct_fields__"):
        return "dict"
    return "null" if kind is type(None) else getattr(kind, "__name__", str(kind))
