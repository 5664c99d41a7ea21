"""`opb check`: list every problem of a dataset, or pin its files."""

import argparse
import json

from opb.commands.flags import dataset_flags
from opb.dataset import check, pins
from opb.dataset.manifest import import_pyarrow_alone
from opb.dataset.sources import locate
from opb.errors import OpbError


def arguments(parser: argparse.ArgumentParser) -> None:
    dataset_flags(parser)
    parser.add_argument("--pin", action="store_true", help=f"if all is well, write the files' hashes to {pins.FILE}")


def run(args: argparse.Namespace) -> None:
    import_pyarrow_alone()
    dataset, problems = locate(args.dataset, args.manifest).open_sound_rows()
    rows = dataset.rows
    dataset.download(rows)
    problems += check.problems(dataset, rows)
    if not args.pin:
        problems += dataset.broken_pins(rows)
    if problems := list(dict.fromkeys(problems)):
        count = "" if len(problems) == 1 else f"{len(problems):,} problems:\n"
        raise OpbError(count + "\n".join(problems))
    report: dict[str, object] = {
        "ok": True,
        "manifest": dataset.manifest,
        "pages": len(rows),
        "suites": len({row.suite for row in rows}),
        "inputs": len({row.doc_path for row in rows}),
    }
    if dataset.left_out:
        report["left_out"] = sorted(dataset.left_out)
    if args.pin:
        report["pinned"] = str(dataset.pin())
    print(json.dumps(report))
