"""Do the tests that `opb dataset build` derives rank parsers as full transcripts do?

    python benchmarks/derived_tests.py DATASET RUN RUN...

DATASET has one-page PDFs and transcripts, and each RUN its predictions. The build sees the PDFs alone.
"""

import argparse
import shutil
import tempfile
import time
from itertools import combinations
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from opb.builder.builder import build
from opb.dataset.sources import open_dataset
from opb.runs.predictions import find_predictions, read_prediction
from opb.scorers.reference_free.output import Output, letters, trigram_f1
from opb.unit_tests.gold import read_tests
from opb.unit_tests.score import score

CLEAR_GAP = 0.02  # in trigram F1, between two outputs of one page
RESAMPLES = 2000


def derived_tests(dataset):
    """The tests of each page that gets any, by the dataset's own page id."""
    with tempfile.TemporaryDirectory() as scratch:
        source, out = Path(scratch, "source"), Path(scratch, "out")
        source.mkdir()
        for row in dataset.rows:
            shutil.copy(dataset.page_file(row), source / f"{row.page_id}.pdf")
        start = time.perf_counter()
        rows = build(source, out).rows
        print(f"built {len(rows)} pages in {time.perf_counter() - start:.1f} s")
        return {Path(row.document).stem: tests for row in rows if (tests := read_tests(out / row.gt_path))}


def measure(run, dataset, rows, tests):
    """For each page: the tests passed, the trigram F1 and the edit similarity to the transcript."""
    files = find_predictions(run, rows)
    for row in rows:
        outputs = read_prediction(files[row.page_id]) if row.page_id in files else {}
        read, truth = Output(outputs).letters, letters(dataset.transcript(row))
        passed = sum(verdict.result == "pass" for verdict in score(outputs, tests.get(row.page_id, [])))
        yield passed, trigram_f1(read, truth), Levenshtein.normalized_similarity(read, truth)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset")
    parser.add_argument("runs", nargs="+", type=Path)
    args = parser.parse_args()
    dataset = open_dataset(args.dataset)
    tests = derived_tests(dataset)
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
