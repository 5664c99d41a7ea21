"""Do the tests that opb derives from a PDF alone agree with DocLayNet's labels?

    python benchmarks/structure_tests.py PDFS LABELS.json [--half unseen] [--list]

LABELS.json is in COCO's format, and PDFS has a one-page PDF for each of its images, under the same stem.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path

from built_pages import add_half, derived_tests, in_half, of_type

from opb.unit_tests.checks.layout import area, overlap
from opb.unit_tests.gold import describe, places

KINDS = {
    "Section-header": "heading",
    "Title": "heading",
    "Caption": "caption",
    "Page-header": "page_furniture",
    "Page-footer": "page_furniture",
    "Table": "table",
    "Text": "text",
    "List-item": "text",
}


def read_labels(path, folder):
    coco = json.loads(path.read_bytes())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    images = {image["id"]: image for image in coco["images"]}
    labels = defaultdict(list)
    for label in coco["annotations"]:
        image, (x, y, width, height), name = images[label["image_id"]], label["bbox"], names[label["category_id"]]
        box = x / image["width"], y / image["height"], (x + width) / image["width"], (y + height) / image["height"]
        labels[folder / Path(image["file_name"]).with_suffix(".pdf")].append((KINDS.get(name, name), box))
    return labels


def kind_at(test, labels):
    """The label that covers most of a test's first box, if that is half of it."""
    box = places(test)[0]
    covered, kind = max((overlap(box, other), kind) for kind, other in labels)
    return kind if covered >= area(box) / 2 else "nothing"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pdfs", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--list", action="store_true", help="print each disagreement")
    add_half(parser)
    args = parser.parse_args()
    labels = {pdf: found for pdf, found in read_labels(args.labels, args.pdfs).items() if in_half(pdf, args.half)}
    counts = defaultdict(Counter)
    total = Counter()
    for pdf, tests in derived_tests(list(labels)).items():
        kinds = {kind for kind, _ in labels[pdf]}
        total.update(tests=len(tests), placed=sum(bool(places(test)) for test in tests))
        asked = [(test.check.kind, test) for test in of_type(tests, "layout_kind")]
        asked += [("table_cell", test) for test in of_type(tests, "table_cell")]
        for kind in {*KINDS.values(), "table_cell"}:
            if (labelled := kind.removesuffix("_cell")) in kinds:
                counts[kind].update(pages=1, tested=any(name == kind for name, _ in asked))
            for test in (test for name, test in asked if name == kind):
                found = kind_at(test, labels[pdf])
                counts[kind].update(tests=1, agree=found == labelled)
                if args.list and found != labelled:
                    print(f"{pdf.stem}: {describe(test)}; the label is {found}")
        if "table" not in kinds:
            total.update(tableless=1, false_table=bool(of_type(tests, "table_cell")))
        for test in filter(places, of_type(tests, "present")):
            total.update(text=1, on_furniture=(on_furniture := kind_at(test, labels[pdf]) == "page_furniture"))
            if args.list and on_furniture:
                print(f"{pdf.stem}: {describe(test)}, in a running head or foot")

    print("| kind | tests | agree with the label | pages that have one | of those, tested |\n|---|---:|---:|---:|---:|")
    for kind, count in sorted(counts.items()):
        agree = f"{count['agree']} ({count['agree'] / max(1, count['tests']):.0%})"
        print(f"| {kind} | {count['tests']} | {agree} | {count['pages']} | {count['tested']} |")
    print(f"\n{len(labels)} pages; {total['placed']} of {total['tests']} tests carry a place")
    print(f"pages without a table that get a table test: {total['false_table']} of {total['tableless']}")
    print(f"text tests in a running head or foot: {total['on_furniture']} of {total['text']}")


if __name__ == "__main__":
    main()
