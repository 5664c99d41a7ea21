"""`opb compare`: the paired gap between two runs, or a gate that fails when the second is really worse."""

import argparse
import sys

import msgspec

from opb.analysis import gate_text
from opb.analysis.results import Gaps, open_pair
from opb.analysis.tables import span
from opb.commands import results
from opb.errors import OpbError
from opb.util.terminal import MISSING, percent, print_json, print_table, printable

REGRESSION, BAD_INPUT = 1, 2  # exit statuses; argparse also exits with 2


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_a", metavar="BEFORE", help=f"{results.RUN_HELP}: A in the table")
    parser.add_argument("run_b", metavar="AFTER", help="another: B in the table. The gap is A's score less B's")
    results.dataset_flags(parser)
    parser.add_argument(
        "--fail-on-regression",
        action="store_true",
        help=f"say what broke, and exit with {REGRESSION} if AFTER is really worse (bad input exits with {BAD_INPUT})",
    )
    parser.add_argument("--tolerance", type=float, metavar="POINTS", help="a loss of up to this is no regression")
    parser.add_argument("--markdown", action="store_true", help="say what broke as Markdown, for a pull request")
    parser.add_argument("--flips", type=int, metavar="N", help="tests to show each way (10), or of each kind (3)")
    results.slice_flags(parser)


def run(args: argparse.Namespace) -> None:
    try:
        regressed = _compare(args)
    except (OpbError, OSError) as error:
        print(f"opb: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    if regressed and args.fail_on_regression:
        sys.exit(REGRESSION)


def _compare(args: argparse.Namespace) -> bool:
    """Print the comparison, and return whether the gate found a regression."""
    resampling = results.resampling(args)
    before, after = results.folders_of([args.run_a, args.run_b], one_each=True)
    pair = open_pair(before, after, args.outputs, args.dataset, args.manifest)
    if not (args.fail_on_regression or args.markdown or args.tolerance is not None):
        gaps = pair.gaps(args.slice, resampling)
        if args.json:
            print_json(gaps)
        else:
            _print_gaps(gaps, args)
        return False
    gate = pair.gate(args.slice, (args.tolerance or 0) / 100, resampling, 3 if args.flips is None else args.flips)
    if args.json:
        print_json(msgspec.structs.asdict(gate) | dict(pair.gaps(args.slice, resampling)))
    else:
        print(gate_text.as_markdown(gate) if args.markdown else gate_text.as_text(gate))
    return gate.regressed


def _print_gaps(gaps: Gaps, args: argparse.Namespace) -> None:
    print(f"A: {args.run_a}\nB: {args.run_b}\n")
    rows = [["", "A", "B", "gap", f"{100 * args.level:g}% interval", "ahead", *results.EVIDENCE]]
    for name, gap in results.named_results(gaps):
        if gap is None:
            rows.append([name, MISSING])
            continue
        ahead = ("A" if gap.gap > 0 else "B") if gap.excludes_zero else ""
        numbers = [percent(gap.a), percent(gap.b), percent(gap.gap, "+"), span(gap, "+")]
        rows.append([name, *numbers, ahead, *results.evidence(gap)])
    print_table(rows)
    print(f"\nOn the tests that both can take. ahead: the interval excludes zero.\n{results.THIN_NOTE}")

    most = 10 if args.flips is None else args.flips
    for winner, loser in ("AB", "BA"):
        tests = [test for test in gaps["flipped"] if test["passes"] == winner.lower()]
        print(f"\n{winner} passes and {loser} fails: {len(tests):,} tests")
        for test in tests[:most]:
            print(printable(f"  {test['page_id']}  {test['test_id']}  {test['why']}"))
        if len(tests) > most:
            print("  ... (--flips N or --json gives more)")
