"""Does the share of tests derived from a table's answer follow people's ratings of parsers' versions of it?

    python benchmarks/table_ratings.py RATINGS.json

RATINGS.json is a list of {"html", "outputs": [{"markdown", "rating", "teds"}]}.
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
    tables = [np.array(list(measure(table))) for table in json.loads(parser.parse_args().ratings.read_bytes())]
    teds, all_tests, table_tests = pearson(tables)
    draws = np.random.default_rng(0).integers(len(tables), size=(RESAMPLES, len(tables)))
    low, high = np.percentile([np.diff(pearson([tables[at] for at in draw]))[0] for draw in draws], [2.5, 97.5])
    print(f"{len(tables)} tables, {sum(map(len, tables))} outputs. Pearson with the ratings:")
    print(f"TEDS {teds:.3f}; derived tests {all_tests:.3f}; the table tests alone {table_tests:.3f}")
    print(
        f"the lead over TEDS is {all_tests - teds:+.3f}, with a 95% interval over tables of {low:+.2f} to {high:+.2f}"
    )


if __name__ == "__main__":
    main()
