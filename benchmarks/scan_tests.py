"""Are the tests that a scan gets right? docs/own-documents.md has the figures.

    python benchmarks/scan_tests.py PDF... --work DIR [--ocr]

Each one-page PDF with a sound text layer is drawn as an image, and gets tests from that image alone: from its ink, or
with --ocr from two engines' agreement. The text layer is the truth, and should pass them all.
"""

import argparse
import statistics
import time
from collections import Counter
from pathlib import Path

from opb import pages
from opb.builder import ink, ocr_agreement, text_layer
from opb.builder.source import SourcePage
from opb.errors import OpbError
from opb.unit_tests.derive.evidence import as_html
from opb.unit_tests.derive.questions import derive
from opb.unit_tests.gold import parse_tests
from opb.unit_tests.score import score


def main(files, work, source):
    counts, seconds = Counter(), []
    work.mkdir(parents=True, exist_ok=True)
    for file in files:
        try:
            truth = text_layer.read(SourcePage(file))
        except OpbError:
            continue
        if not truth:
            continue
        if not (image := work / f"{file.stem}.png").exists():
            pages.render(file, dpi=200).save(image, compress_level=1)
        start = time.process_time()
        evidence = source(SourcePage(image), [])
        seconds.append(time.process_time() - start)
        tests = parse_tests(file.stem, {"tests": derive(file.stem, [evidence]) if evidence else []})
        failed = [verdict for verdict in score({"html": as_html(truth.text)}, tests) if verdict.result != "pass"]
        for verdict in failed:
            print(f"{file.name}: {verdict.why}")
        counts.update({"pages": 1, "pages with tests": bool(tests), "pages that fail one": bool(failed)})
        counts.update({"tests": len(tests), "tests that the truth fails": len(failed)})
        counts["tests that an empty output passes"] += sum(v.result == "pass" for v in score({"html": ""}, tests))
    print(*(f"{name}: {count:,}" for name, count in counts.items()), sep="\n")
    print(f"CPU seconds a page in this process: {statistics.mean(seconds):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--ocr", action="store_true")
    args = parser.parse_args()
    main(args.files, args.work, ocr_agreement.read if args.ocr else ink.read)
