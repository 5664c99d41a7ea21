"""`opb refit`: fit the reference-free score's weights, and measure each signal against true quality."""

import argparse
import json
import math
from pathlib import Path
from typing import TYPE_CHECKING

from opb.commands.flags import json_options
from opb.errors import OpbError
from opb.util.imports import needing_extra
from opb.util.terminal import MISSING, print_table
from opb.util.validate import suggest

if TYPE_CHECKING:
    from opb.scorers.reference_free.composite import Sample


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", type=Path, metavar="RUN", help="runs or folders of predictions")
    parser.add_argument("--dataset", help="with transcripts, which give true quality (default: each run's own)")
    parser.add_argument("--manifest", help="another manifest than the dataset's default")
    parser.add_argument("--table", nargs="+", type=Path, metavar="PARQUET", help="the published tables, not runs")
    parser.add_argument("--signal", action="append", default=[], help="for --table: your module.function of two images")
    parser.add_argument("--fit", nargs="+", metavar="SIGNAL", help="the signals to weigh")
    parser.add_argument("--options", metavar="JSON", help="the scorer's options, inline or in a file")
    parser.add_argument("--folds", type=int, default=5, help="of documents (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="of the folds and the intervals (default: %(default)s)")


def run(args: argparse.Namespace) -> None:
    if bool(args.runs) == bool(args.table) or (args.signal and not args.table):
        raise OpbError("give runs or folders of predictions, or else --table, with any --signal")
    if args.folds < 2 or args.seed < 0:
        raise OpbError("--folds must be 2 or more, and --seed 0 or more")
    with needing_extra("reference-free"):
        from opb.scorers.reference_free import composite, samples

    options = json_options(args.options)
    if args.table:
        for variant, found in samples.from_tables(args.table, args.signal, options).items():
            print(f"\n{variant}")
            report(found, args.fit or [name for name in found[0].parts if name != "mse"], args.folds, args.seed)
    else:
        found = samples.from_runs(args.runs, args.dataset, args.manifest, options)
        present = [name for name in composite.WEIGHTS if any(name in sample.parts for sample in found)]
        report(found, args.fit or present, args.folds, args.seed)


def report(samples: "list[Sample]", fitted: list[str], folds: int, seed: int) -> None:
    from opb.analysis.correlation import measure
    from opb.scorers.reference_free import composite

    names = list(dict.fromkeys(name for sample in samples for name in sample.parts))
    if unknown := next((name for name in fitted if name not in names), None):
        raise OpbError(f"--fit: no page has the signal {unknown}: {suggest(unknown, names)}")
    documents = len({sample.document for sample in samples})
    if documents < folds:
        raise OpbError(f"{folds} folds need as many documents of known quality, and there are {documents}")
    columns = {name: [sample.parts.get(name) for sample in samples] for name in names}
    columns = {"refitted, held out": composite.held_out(samples, fitted, folds, seed), **columns}
    rows = [["signal", "outputs", "Spearman", "95% interval", "Pearson", "95% interval", "pairs", "in order"]]
    for name, values in columns.items():
        found = measure(values, samples, seed)
        rows.append([name, str(found.outputs), *_figures(*found.spearman), *_figures(*found.pearson)])
        rows[-1] += [str(len(found.pairs)), f"{sum(found.pairs) / len(found.pairs):.1%}" if found.pairs else MISSING]
    print_table(rows)
    print(f"\n{documents} documents in {folds} folds. Fitted on all of them:")
    print(json.dumps({"weights": composite.fit(samples, fitted)}))


def _figures(value: float, low: float, high: float) -> list[str]:
    return [
        MISSING if math.isnan(value) else f"{value:.3f}",
        MISSING if math.isnan(low) else f"{low:.2f} to {high:.2f}",
    ]
