"""Print a run's scores and slices, each with its interval and the evidence under it."""

import argparse

from opb.analysis.results import intervals
from opb.analysis.tables import span
from opb.commands import results
from opb.util.terminal import MISSING, percent, print_json, print_table


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help=results.RUN_HELP)
    results.slice_flags(parser)


def run(args: argparse.Namespace) -> None:
    [folder] = results.folders_of([args.run], one_each=True)
    result = intervals(folder, args.slice, results.resampling(args), args.outputs)
    if args.json:
        print_json(result)
        return
    rows = [["", "score", f"{100 * args.level:g}% interval", *results.EVIDENCE]]
    for name, found in results.named_results(result):
        cells = [percent(found.score), span(found), *results.evidence(found)] if found else []
        rows.append([name, *(cells or [MISSING])])
    print_table(rows)
    print(f"\n{results.THIN_NOTE}\n{MISSING}: no test there that the system can take.")
