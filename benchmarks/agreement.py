"""Compare opb's verdicts with the reference's, test by test and by headline.

    python benchmarks/agreement.py DATASET RUN [RUN ...] --verdicts VERDICTS.json.gz
    python benchmarks/agreement.py DATASET RUN [RUN ...] --reference ENV/bin/opb

Each RUN holds predictions/. VERDICTS is {run's folder name: {test id: "xy"}}, where x is the verdict of release 1.0.0
and y that of 1.14.0: p, f, or - for none. With --reference, that executable grades a copy of each run instead.
"""

import argparse
import gzip
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from opb.scorers.lines import summarize

Line = dict[str, Any]


def graded_by(command: list[str], run: Path, dataset: Path) -> list[Line]:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(run / "predictions", Path(folder, "predictions"))
        subprocess.run([*command, "grade", folder, "--dataset", str(dataset)], check=True, capture_output=True)
        details = sorted(Path(folder, "unit_tests", "details").iterdir())
        return [json.loads(line) for path in details for line in path.read_bytes().splitlines()]


def compare(name: str, lines: list[Line], theirs: dict[str, str], show: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in lines:
        old, new = theirs[line["test_id"]]
        same = line["result"][0] == new
        counts.update(tests=1, same=same, agreed=old == new, same_of_agreed=same and old == new)
        if show and not same:
            print(f"  {line['test_id']} {line['test_type']}: theirs {old}{new}, ours {line['result']} {line['why']}")
    as_theirs = [line | {"result": "pass" if theirs[line["test_id"]][1] == "p" else "fail"} for line in lines]
    ours, reference = (100 * summarize(each)["headline"] for each in (lines, as_theirs))
    print(f"{name}: {shares(counts)}; headline {ours:.2f}, theirs {reference:.2f} ({ours - reference:+.2f})")
    return counts


def shares(counts: Counter[str]) -> str:
    said = f"{counts['same']:,} of {counts['tests']:,} ({counts['same'] / counts['tests']:.2%})"
    if counts["agreed"]:
        same, agreed = counts["same_of_agreed"], counts["agreed"]
        said += f"; where the releases agree, {same:,} of {agreed:,} ({same / agreed:.2%})"
    return said


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("runs", type=Path, nargs="+")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--verdicts", type=Path)
    source.add_argument("--reference", help="the reference's opb executable")
    parser.add_argument("--show", action="store_true", help="list each disagreement")
    args = parser.parse_args()

    stored = json.loads(gzip.decompress(args.verdicts.read_bytes())) if args.verdicts else {}
    total: Counter[str] = Counter()
    for run in args.runs:
        if args.reference:
            lines = graded_by([args.reference], run, args.dataset)
            stored[run.name] = {line["test_id"]: "-" + line["result"][0] for line in lines}
        ours = graded_by([sys.executable, "-m", "opb"], run, args.dataset)
        total += compare(run.name, ours, stored[run.name], args.show)
    print(f"all: {shares(total)}")


if __name__ == "__main__":
    main()
