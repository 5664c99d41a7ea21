"""`opb tests`: print every test as a JSON line, with its args and settings as its gold file has them."""

import argparse
import shutil
import sys
import tempfile
from typing import Any

import msgspec

from opb.commands.flags import dataset_flags
from opb.dataset.manifest import Row, import_pyarrow_alone
from opb.dataset.sources import open_dataset
from opb.unit_tests.gold import Test

ARG_KINDS = ("latex", "number", "text")
# The args of these types mark a place or give context. They are not looked for, so they have no kind.
WITHOUT_KINDS = ("format", "layout_kind", "no_excess_repeats", "no_invented_text")


def arguments(parser: argparse.ArgumentParser) -> None:
    dataset_flags(parser)


def run(args: argparse.Namespace) -> None:
    import_pyarrow_alone()
    dataset = open_dataset(args.dataset, args.manifest)
    dataset.download(dataset.rows, pages=False)
    with tempfile.TemporaryFile() as lines:  # nothing is printed unless all the gold loads
        for row in dataset.rows:
            gold = dataset.gold(row)
            for test, written in zip(dataset.parse(row, gold), gold["tests"], strict=True):
                lines.write(msgspec.json.format(msgspec.json.encode(_line(row, test, written)), indent=0) + b"\n")
        lines.seek(0)
        shutil.copyfileobj(lines, sys.stdout.buffer)
    sys.stdout.flush()


def _line(row: Row, test: Test, written: dict[str, Any]) -> dict[str, Any]:
    args = written.get("args") or {}
    return {
        "id": test.id,
        "page_id": row.page_id,
        "suite": row.suite,
        "document": row.document,
        "test_type": written["test_type"],
        "output_type": test.output_type,
        "derivation": test.derivation,
        "tags": test.tags,
        "args": args,
        "settings": written.get("settings") or {},
        "arg_kinds": [] if test.test_type in WITHOUT_KINDS else _kinds(args),
    }


def _kinds(args: dict[str, Any]) -> list[str]:
    each = [arg for value in args.values() for arg in (value if isinstance(value, list) else [value])]
    return [kind for kind in ARG_KINDS if any(isinstance(arg, dict) and kind in arg for arg in each)]
