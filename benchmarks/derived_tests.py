"""Do the text tests that `opb dataset build` derives rank parsers as full transcripts do?

    python benchmarks/derived_tests.py DATASET RUN RUN...

DATASET has one-page PDFs and transcripts, and each RUN its predictions. The build sees the PDFs alone.
"""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np
from built_pages import derived_tests
from rapidfuzz.distance import Levenshtein

from opb.dataset.sources import open_dataset
from opb.runs.opening import open_folder
from opb.scorers.reference_free.output import Output, trigram_f1
from opb.unit_tests.derive.places import squeezed
from opb.unit_tests.score import score

CLEAR_GAP = 0.02  # in trigram F1, between two outputs of one page
RESAMPLES = 2000


def measure(run, dataset, rows, tests):
    """For each page: the tests passed, the trigram F1 and the edit similarity to the transcript."""
    for row, source in zip(rows, open_folder(run).sources(dataset, rows), strict=True):
        outputs = source.read().outputs
        read, truth = Output(outputs).letters, squeezed(dataset.transcript(row))
        passed = sum(verdict.result == "pass" for verdict in score(outputs, tests.get(row.page_id, [])))
        yield passed, trigram_f1(read, truth), Levenshtein.normalized_similarity(read, truth)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset")
    parser.add_argument("runs", nargs="+", type=Path)
    args = parser.parse_args()
    dataset = open_dataset(args.dataset)
    by_file = derived_tests([dataset.page_file(row) for row in dataset.rows])
    tests = {row.page_id: [t for t in by_file[dataset.page_file(row)] if t.family == "text"] for row in dataset.rows}
    rows = [row for row in dataset.rows if dataset.transcript(row) is not None]
    asked = np.array([len(tests.get(row.page_id, [])) for row in rows])
    passed, f1, similarity = np.array([list(measure(run, dataset, rows, tests)) for run in args.runs]).transpose(
        2, 0, 1
    )

    f1_on_all, tested = f1.mean(axis=1), asked > 0
    passed, f1, similarity, asked = passed[:, tested], f1[:, tested], similarity[:, tested], asked[tested]

    print(f"{asked.sum()} tests on {len(asked)} pages\n")
    print(f"{'system':24} derived  edit similarity  trigram F1  on all pages")
    for i in np.argsort(-passed.sum(axis=1)):
        derived = passed[i].sum() / asked.sum()
        print(f"{args.runs[i].name:24} {derived:7.1%} {similarity[i].mean():16.3f} {f1[i].mean():11.3f}", end="")
        print(f" {f1_on_all[i]:13.3f}")

    print("\ngaps in points, with 95% intervals over pages: derived; trigram F1")
    draws = np.random.default_rng(0).integers(len(asked), size=(RESAMPLES, len(asked)))
    agreement = []
    for a, b in combinations(range(len(args.runs)), 2):
        by_tests, by_f1 = passed[a] - passed[b], f1[a] - f1[b]
        gaps = (by_tests[draws].sum(axis=1) / asked[draws].sum(axis=1), by_f1[draws].mean(axis=1))
        intervals = ["{:+.1f} to {:+.1f}".format(*np.percentile(100 * gap, [2.5, 97.5])) for gap in gaps]
        print(f"{args.runs[a].name} - {args.runs[b].name}: {'; '.join(intervals)}")
        agreement += list(np.sign(by_tests * by_f1)[abs(by_f1) >= CLEAR_GAP])
    same, tied, opposite = (agreement.count(sign) for sign in (1, 0, -1))
    print(
        f"\noutputs of one page {CLEAR_GAP} or more apart: {same} in the same order, {tied} tied, {opposite} reversed"
    )


if __name__ == "__main__":
    main()
