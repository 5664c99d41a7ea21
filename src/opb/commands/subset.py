"""Choose a few pages that rank like the full set, write them as a manifest, and say how far to trust them."""

import argparse
import shlex
from pathlib import Path

import msgspec

from opb.analysis.field import Field, grade_field
from opb.analysis.subset import WINNER_MIXES, Subset, choose_subset
from opb.commands import results
from opb.dataset.manifest import write_manifest
from opb.errors import OpbError
from opb.util.terminal import percent, print_json, print_table


def arguments(parser: argparse.ArgumentParser) -> None:
    results.field_flags(parser)
    parser.add_argument("--out", type=Path, default=Path("subset.parquet"), help="the manifest (default: %(default)s)")
    parser.add_argument("--force", action="store_true", help="replace that file if it exists")
    parser.add_argument("--pages", type=int, default=20, help="rounded so that groups are equal (default: %(default)s)")
    parser.add_argument("--tags", nargs="+", default=[], help="the groups: tags or other slices (default: the suites)")
    parser.add_argument("--mixes", type=int, default=20_000, help="to draw (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(args: argparse.Namespace) -> None:
    if args.out.exists() and not args.force:
        raise OpbError(f"{args.out} exists, and runs may depend on it: give another --out, or --force")
    cohort = grade_field(Field(results.folders_of(args.runs), args.dataset, args.manifest))
    if not args.json:
        results.print_advice(cohort.advice)
    if cohort.dataset is None:
        raise OpbError("no run can be ranked on a dataset that is at hand: add --dataset")
    subset = choose_subset(cohort.verdicts, args.tags, pages=args.pages, mixes=args.mixes, seed=args.seed)
    groups = {page_id: name for name, page_ids in subset.groups.items() for page_id in page_ids}
    rows = [row for row in cohort.dataset.rows if row.page_id in groups]
    write_manifest([msgspec.structs.replace(row, group=groups[row.page_id]) for row in rows], args.out)
    if args.json:
        print_json({"systems": cohort.names(), **msgspec.to_builtins(subset)})
        return
    print(f"{len(rows)} of {len(cohort.verdicts.pages):,} pages, equally from {', '.join(subset.groups)}")
    _print_findings(subset, cohort.names())
    print(f"\nWrote {args.out}. To run on it, add the override {shlex.quote(f'dataset.manifest={args.out}')}")


def _print_findings(subset: Subset, names: list[str]) -> None:
    print(f"Scored on {', '.join(subset.families)}: what every one of these systems can be tested on.\n")
    systems = sorted(zip(subset.full_scores, subset.scores, names, strict=True), reverse=True)
    rows = [[name, percent(full), percent(score)] for full, score, name in systems]
    print_table([["system", "full set", "subset"], *rows])
    print(f"\nThe full set's winner, {systems[0][2]}, wins {subset.winner_wins:.0%} of {WINNER_MIXES} random mixes.\n")
    errors = {"systems in the calibration": subset.calibration, "systems left out of it": subset.held_out}
    rows = [[name, *map(percent, msgspec.structs.astuple(error))] for name, error in errors.items()]
    print_table([["mean error, in points", "this subset", "best drawn mix", "a random mix"], *rows])
    print("Expect the second row's error for a new system.")
