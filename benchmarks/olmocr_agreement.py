"""How often opb and the `olmocr` package's own scorer agree on olmOCR-bench's text and table tests.

    uv venv ENV && uv pip install -p ENV "olmocr[bench]" numpy
    python benchmarks/olmocr_agreement.py BENCH_DATA --python ENV/bin/python

BENCH_DATA holds the `.jsonl` files, `pdfs/`, and a folder of `<name>_pg1_repeat1.md` files for each parser.
Math tests are left out: that scorer needs a browser for them.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import opb
from opb.dataset.manifest import json_lines
from opb.dataset.sources import open_dataset
from opb.runs.predictions import find_predictions, read_prediction


def text_and_table_tests(bench: Path) -> dict[str, dict]:
    tests = (test for path in sorted(bench.glob("*.jsonl")) for _, test in json_lines(path))
    return {t["id"]: t for t in tests if t["type"] not in ("math", "baseline") and t.get("checked") != "rejected"}


def their_failures(python: str, bench: Path, parser: Path, tests: dict[str, dict]) -> set[str]:
    with tempfile.TemporaryDirectory() as scratch:
        copy, failed = Path(scratch, "bench"), Path(scratch, "failed.jsonl")
        shutil.copytree(parser, copy / parser.name)
        for pdf in {test["pdf"] for test in tests.values()}:
            (copy / "pdfs" / pdf).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(bench / "pdfs" / pdf, copy / "pdfs" / pdf)
        (copy / "tests.jsonl").write_text("".join(json.dumps(test) + "\n" for test in tests.values()))
        flags = ["--dir", copy, "--skip_baseline", "--bootstrap_samples", "10", "--output_failed", failed]
        subprocess.run([python, "-m", "olmocr.bench.benchmark", *flags], check=True, capture_output=True)
        return {test["id"] for _, test in json_lines(failed)}


def our_verdicts(bench: Path, parser: Path) -> list:
    dataset = open_dataset(str(bench))
    files = find_predictions(parser, dataset.rows)
    return [v for row in dataset.rows for v in opb.score(read_prediction(files[row.page_id]), dataset.tests(row))]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("bench", type=Path)
    arguments.add_argument("--python", required=True, help="of an environment that has olmocr")
    arguments.add_argument("--list", action="store_true", help="print each disagreement")
    args = arguments.parse_args()

    tests = text_and_table_tests(args.bench)
    counts: defaultdict[str, Counter] = defaultdict(Counter)
    for parser in sorted({path.parents[1] for path in args.bench.glob("*/*/*_pg1_repeat1.md")}):
        failed = their_failures(args.python, args.bench, parser, tests)
        for verdict in our_verdicts(args.bench, parser):
            if test := tests.get(verdict.id):
                ours, theirs = verdict.result == "pass", verdict.id not in failed
                outcome = "same" if ours == theirs else "opb" if ours else "olmocr"
                for kind in (test["type"], "all"):
                    counts[kind][outcome] += 1
                if args.list and ours != theirs:
                    print(json.dumps({"parser": parser.name, "passes": outcome, "why": verdict.why} | test))

    print("| type | verdicts | same | only opb passes | only olmocr passes |\n|---|---:|---:|---:|---:|")
    for kind, count in sorted(counts.items(), key=lambda item: item[0] == "all"):
        total = count.total()
        print(f"| {kind} | {total:,} | {count['same'] / total:.1%} | {count['opb']} | {count['olmocr']} |")


if __name__ == "__main__":
    main()
