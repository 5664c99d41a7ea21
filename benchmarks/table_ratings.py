"""Does the share of tests derived from a table's answer follow people's ratings of parsers' versions of it?

    python benchmarks/table_ratings.py RATINGS.json

RATINGS.json is a list of {"html", "outputs": [{"markdown", "rating", "teds"}]}. The rules were worked out on every
second table, from the first.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from opb.unit_tests.derive.markup import from_html
from opb.unit_tests.derive.questions import derive
from opb.unit_tests.gold import parse_tests
from opb.unit_tests.score import score

RESAMPLES = 2000


def measure(table):
    """For each output: its rating, its TEDS, and the shares passed of all tests and of the table tests."""
    evidence = from_html(table["html"], "html")
    evidence.whole = False  # one table is a part of a page
    tests = parse_tests("page", {"tests": derive("page", [evidence])})
    of_cells = np.array([test.family == "tables" for test in tests])
    for output in table["outputs"]:
        passed = np.array([verdict.result == "pass" for verdict in score({"markdown": output["markdown"]}, tests)])
        yield output["rating"], output["teds"], passed.mean(), passed[of_cells].mean()


def pearson(tables):
    return np.corrcoef(np.concatenate(tables).T)[0, 1:]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ratings", type=Path)
    parser.add_argument("--seen-only", action="store_true", help="keep the other tables out of sight")
    args = parser.parse_args()
    tables = json.loads(args.ratings.read_bytes())[:: 1 + args.seen_only]
    tables = [np.array(list(measure(table))) for table in tables]
    halves = {"seen": tables} if args.seen_only else {"seen": tables[::2], "unseen": tables[1::2], "all": tables}
    print("| tables | outputs | TEDS | all tests | table tests | all tests' lead, 95% interval |\n|---|" + "---:|" * 5)
    for name, some in halves.items():
        draws = np.random.default_rng(0).integers(len(some), size=(RESAMPLES, len(some)))
        leads = [np.diff(pearson([some[at] for at in draw])[:2])[0] for draw in draws]
        figures = " | ".join(f"{figure:.3f}" for figure in pearson(some))
        low, high = np.percentile(leads, [2.5, 97.5])
        print(f"| {name}, {len(some)} | {sum(map(len, some))} | {figures} | {low:+.2f} to {high:+.2f} |")


if __name__ == "__main__":
    main()
