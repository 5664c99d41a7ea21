"""opb beside the `olmocr` package's own scorer: how often their verdicts agree, and how long each takes.

    uv venv ENV && uv pip install -p ENV "olmocr[bench]==0.4.27" "rapidfuzz<4.1" numpy
    ENV/bin/playwright install chromium
    python benchmarks/olmocr_agreement.py BENCH_DATA --python ENV/bin/python

BENCH_DATA holds the `.jsonl` files, and a folder of `<name>_pg1_repeat1.md` files for each parser. Each program grades
a fresh copy of each parser's outputs, as a new process with empty caches. That takes the official scorer about a second
an equation, so `--every N` keeps one PDF in N, and `--verdicts FILE` takes its verdicts from an earlier run, as
`{parser: {test id: "p" or "f"}}`.
"""

import argparse
import glob
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from statistics import fmean

import psutil
import pypdfium2

from opb.dataset.manifest import json_lines

FAILED = re.compile(r"\[FAIL\] Test (.*?) on .*? \((\d+)/(\d+) repeats passed\)")  # printed if any repeat fails
BROWSERS = os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or str(Path.home() / ".cache/ms-playwright")


def copy_bench(bench: Path, parser: Path, every: int, copy: Path) -> None:
    """With blank PDFs, since the official scorer only counts their pages."""
    tests = {path.name: [test for _, test in json_lines(path)] for path in bench.glob("*.jsonl")}
    last_pages = dict(sorted((test["pdf"], test["page"]) for group in tests.values() for test in group))
    kept = dict(list(last_pages.items())[::every])
    for pdf, count in kept.items():
        for folder in ("pdfs", parser.name):
            (copy / folder / pdf).parent.mkdir(parents=True, exist_ok=True)
        blank = pypdfium2.PdfDocument.new()
        for _ in range(count):
            blank.new_page(100, 100)
        blank.save(copy / "pdfs" / pdf)
        for output in parser.glob(glob.escape(pdf.removesuffix(".pdf")) + "_pg*_repeat*.md"):
            shutil.copyfile(output, copy / parser.name / output.relative_to(parser))
    for name, group in tests.items():
        if lines := [json.dumps(test) + "\n" for test in group if test["pdf"] in kept]:
            (copy / name).write_text("".join(lines))


def timed(command: list, variables: dict[str, str], seconds: Counter) -> str:
    """What it prints. A browser's processes outlive their parents, so their CPU time is sampled as they run."""
    with tempfile.TemporaryFile("w+") as printed:
        started, before, sampled = time.perf_counter(), os.times(), {}
        process = subprocess.Popen(command, env=os.environ | variables, stdout=printed, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                for part in [*psutil.Process(process.pid).children(recursive=True), psutil.Process(process.pid)]:
                    sampled[part.pid] = sum(part.cpu_times()[:2])
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
        waited_for = sum(os.times()[2:4]) - sum(before[2:4])
        seconds.update(wall=time.perf_counter() - started, cpu=max(waited_for, sum(sampled.values())))
        printed.seek(0)
        if process.returncode:
            sys.exit(f"{command[:3]} ended with status {process.returncode}:\n{printed.read()[-2000:]}")
        return printed.read()


def official_failures(python: str, copy: Path, seconds: Counter) -> set[str]:
    with tempfile.TemporaryDirectory() as home:  # where it keeps the equations that it has rendered
        command = [python, "-m", "olmocr.bench.benchmark", "--dir", copy]
        printed = timed(command, {"HOME": home, "PLAYWRIGHT_BROWSERS_PATH": BROWSERS}, seconds)
    if errors := re.findall(r"\[ERROR\].*", printed):
        sys.exit(f"The official scorer gave no score: {errors[0]}")
    return {test for test, passed, repeats in FAILED.findall(printed) if 2 * int(passed) <= int(repeats)}


def our_lines(copy: Path, parser: str, seconds: Counter) -> list[dict]:
    with tempfile.TemporaryDirectory() as cache:
        timed([sys.executable, "-m", "opb", "grade", copy / parser, "--dataset", copy], {"OPB_CACHE": cache}, seconds)
    details = sorted((copy / parser / "olmocr/details").iterdir())
    return [json.loads(line) for path in details for line in path.read_bytes().splitlines()]


def score(lines: list[dict], failed: set[str]) -> float:
    groups = defaultdict(list)
    for line in lines:
        groups[line["group"]].append(line["test_id"] not in failed)
    return 100 * fmean(map(fmean, groups.values()))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("bench", type=Path)
    official = arguments.add_mutually_exclusive_group(required=True)
    official.add_argument("--python", help="of an environment that has olmocr")
    official.add_argument("--verdicts", type=Path)
    arguments.add_argument("--parser", action="append", help="only the outputs in this folder")
    arguments.add_argument("--every", type=int, default=1, metavar="N")
    args = arguments.parse_args()

    counts: defaultdict[str, Counter] = defaultdict(Counter)
    parsers = args.parser or sorted(path.name for path in args.bench.iterdir() if any(path.rglob("*_repeat*.md")))
    print("| parser | pages | official score | opb's | official, s (CPU s) | opb, s (CPU s) | times faster (CPU) |")
    print("|---|---:|---:|---:|---:|---:|---:|")
    for parser in parsers:
        ours, theirs = Counter(), Counter()
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch, "bench")
            copy_bench(args.bench, args.bench / parser, args.every, copy)
            if args.python:
                failed = official_failures(args.python, copy, theirs)
            else:
                failed = {test for test, said in json.loads(args.verdicts.read_text())[parser].items() if said == "f"}
            lines = our_lines(copy, parser, ours)
            our_score = 100 * json.loads((copy / parser / "olmocr/summary.json").read_text())["score"]
        for line in lines:
            same = (line["result"] == "fail") == (line["test_id"] in failed)
            for kind in (line["test_type"], "all"):
                counts[kind][same] += 1
            if not same:
                print(f"{parser}: only opb says {line['result']} to {line['test_id']} {line['why']}", file=sys.stderr)
        times = [f"{used['wall']:.1f} ({used['cpu']:.1f})" if used else "" for used in (theirs, ours)]
        ratio = f"{theirs['wall'] / ours['wall']:.0f} ({theirs['cpu'] / ours['cpu']:.0f})" if theirs else ""
        pages, scores = len({line["page_id"] for line in lines}), f"{score(lines, failed):.2f} | {our_score:.2f}"
        print(f"| {parser} | {pages} | {scores} | {' | '.join(times)} | {ratio} |", flush=True)

    print("\n| type | verdicts | the same |\n|---|---:|---:|")
    for kind, count in sorted(counts.items(), key=lambda item: (item[0] == "all", item[0])):
        print(f"| {kind} | {count.total():,} | {count[True]:,} ({count[True] / count.total():.2%}) |")


if __name__ == "__main__":
    main()
