"""Print the paired gap between two runs, by family and tag, and the tests that flipped."""

import argparse
from pathlib import Path

from opb.analysis.results import compare
from opb.analysis.tables import span
from opb.commands import results
from opb.util.terminal import MISSING, percent, print_json, print_table, printable


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_a", type=Path, help="a graded run's folder; the gap is its score less the other's")
    parser.add_argument("run_b", type=Path, help="another graded run's folder")
    parser.add_argument("--flips", type=int, default=10, help="flipped tests to print each way (default: %(default)s)")
    results.slice_flags(parser)


def run(args: argparse.Namespace) -> None:
    result = compare(args.run_a, args.run_b, args.slice, results.resampling(args), args.outputs)
    if args.json:
        print_json(result)
        return
    print(f"A: {args.run_a}\nB: {args.run_b}\n")
    rows = [["", "A", "B", "gap", f"{100 * args.level:g}% interval", "ahead", *results.EVIDENCE]]
    for name, gap in results.named_results(result):
        if gap is None:
            rows.append([name, MISSING])
            continue
        ahead = ("A" if gap.gap > 0 else "B") if gap.excludes_zero else ""
        numbers = [percent(gap.a), percent(gap.b), percent(gap.gap, "+"), span(gap, "+")]
        rows.append([name, *numbers, ahead, *results.evidence(gap)])
    print_table(rows)
    print(f"\nOn the tests that both can take. ahead: the interval excludes zero.\n{results.THIN_NOTE}")

    for winner, loser in ("AB", "BA"):
        tests = [test for test in result["flipped"] if test["passes"] == winner.lower()]
        print(f"\n{winner} passes and {loser} fails: {len(tests):,} tests")
        for test in tests[: args.flips]:
            print(printable(f"  {test['page_id']}  {test['test_id']}  {test['why']}"))
        if len(tests) > args.flips:
            print("  ... (--flips N or --json gives more)")
