"""Are the table tests that opb derives from real PDFs true? ICDAR 2013's table competition published every cell.

    python benchmarks/icdar_tables.py FOLDER [--show]

FOLDER has the competition's `NAME.pdf` and `NAME-str.xml` files. A test is right if it passes on the published cells.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from html import escape
from pathlib import Path
from xml.etree import ElementTree

from built_pages import of_type

from opb.builder import text_layer
from opb.builder.builder import build
from opb.unit_tests.gold import describe, read_tests
from opb.unit_tests.score import score


def extent(cell, axis):
    return range(int(cell.get(f"start-{axis}")), int(cell.get(f"end-{axis}", cell.get(f"start-{axis}"))) + 1)


def as_html(region):
    slots = {
        (row, column): cell
        for cell in region.iter("cell")
        for row in extent(cell, "row")
        for column in extent(cell, "col")
    }
    rows, columns = (sorted(set(numbers)) for numbers in zip(*slots, strict=True))
    html = "<table>"
    for row in rows:
        html += "<tr>"
        for column in columns:
            if (cell := slots.get((row, column))) is None:
                html += "<td>"
            elif (row, column) == ((down := extent(cell, "row"))[0], (across := extent(cell, "col"))[0]):
                html += f"<td rowspan={len(down)} colspan={len(across)}>{escape(cell.findtext('content', ''))}"
    return html + "</table>"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="print the tests that fail")
    args = parser.parse_args()
    truth = defaultdict(str)
    for pdf in args.folder.rglob("*.pdf"):
        for region in ElementTree.parse(pdf.with_name(f"{pdf.stem}-str.xml")).iter("region"):
            truth[pdf.stem, region.get("page")] += as_html(region)
    counts = {"with a table": Counter(), "without": Counter()}
    with tempfile.TemporaryDirectory() as out:
        for row in build(args.folder, Path(out), sources=[text_layer.read]).rows:
            html = truth[Path(row.document).stem, row.page_id.rpartition("-p")[2]]
            tests = of_type(read_tests(Path(out, row.gt_path)), "table_cell")
            verdicts = score({"html": html}, tests)
            failed = [(test, each.why) for test, each in zip(tests, verdicts, strict=True) if each.result != "pass"]
            counts["with a table" if html else "without"].update(
                pages=1, tested=int(bool(tests)), tests=len(tests), right=len(tests) - len(failed)
            )
            for test, why in failed if args.show else ():
                print(f"{row.page_id}: {describe(test)}: {why}")
    print("| pages | number | with table tests | tests | right |\n|---|---:|---:|---:|---:|")
    for name, count in counts.items():
        print(f"| {name} | {count['pages']} | {count['tested']} | {count['tests']} | {count['right']} |")


if __name__ == "__main__":
    main()
