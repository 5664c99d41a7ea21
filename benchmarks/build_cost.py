"""CPU time and memory of `opb dataset build`, on one long PDF made of the given pages over and over. Linux only.

    python benchmarks/build_cost.py PDF... [--pages 1000]

It runs on one core and without OCR, so give it digital pages.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pypdfium2

from opb.builder.builder import build, usual_sources


def write_long_pdf(path, pdfs, count):
    some = pypdfium2.PdfDocument.new()
    for pdf in pdfs:
        some.import_pages(pypdfium2.PdfDocument(pdf))
    long = pypdfium2.PdfDocument.new()
    long.import_pages(some, [number % len(some) for number in range(count)])
    long.save(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pdfs", nargs="+", type=Path)
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--write", type=Path, help="only write the long PDF, as this script does in another process")
    args = parser.parse_args()
    if args.write:
        return write_long_pdf(args.write, args.pdfs, args.pages)
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with tempfile.TemporaryDirectory() as scratch:
        (source := Path(scratch, "source")).mkdir()
        subprocess.run([sys.executable, *sys.argv, "--write", source / "long.pdf"], check=True)
        start, counter = time.process_time(), itertools.count(1)

        def measure(page, known):
            """A source of no evidence, which is shown each page."""
            if (done := next(counter)) % max(1, args.pages // 5) == 0:
                seconds, megabytes = (time.process_time() - start) / done, psutil.Process().memory_info().rss / 1e6
                print(f"{done:6,} pages: {seconds:.3f} CPU s a page, {megabytes:.0f} MB", flush=True)

        build(source, Path(scratch, "dataset"), [*usual_sources(None), measure])


if __name__ == "__main__":
    main()
