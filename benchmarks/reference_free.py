"""Measure the reference-free scorer. docs/reference-free.md has the figures.

    python benchmarks/reference_free.py quality DATASET RUN... --work DIR    against true quality, pages as images
    python benchmarks/reference_free.py faults                               the sample's ideal outputs, spoiled
    python benchmarks/reference_free.py time RUN --dataset DIR/dataset       CPU seconds a page

A page without a transcript is measured against its PDF's text layer, and left out if it has none.
"""

import argparse
import json
import os
import random
import re
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

import msgspec

from opb import cli, pages
from opb.dataset.manifest import Row, write_manifest
from opb.dataset.sources import open_dataset
from opb.ocr.reading import read_page
from opb.runs.opening import open_folder
from opb.runs.outputs import PageOutput
from opb.runs.predictions import read_prediction
from opb.scorers.contract import Case
from opb.scorers.reference_free.signals import score as score_page
from opb.unit_tests.derive.places import squeezed
from opb.util.files import write_atomic, write_json
from opb.util.paths import shipped


def files_of(run: Path, rows: list[Row]) -> dict[str, Path]:
    return {source.row.page_id: source.file for source in open_folder(run).sources(None, rows) if source.file}


def quality(args):
    dataset, folder = open_dataset(args.dataset), args.work / "dataset"
    truths = {row: dataset.transcript(row) or text_layer(dataset.page_file(row)) for row in dataset.rows}
    rows = [row for row, truth in truths.items() if truth]
    write_json(folder / "gold.json", {"tests": []})
    for row in rows:
        write_atomic(folder / "transcripts" / f"{row.page_id}.txt", truths[row].encode())
        if not (image := folder / f"{row.page_id}.png").exists():
            pages.render(dataset.page_file(row), dpi=200).save(image)
    as_images = [msgspec.structs.replace(row, doc_path=f"{row.page_id}.png", gt_path="gold.json") for row in rows]
    write_manifest(as_images, folder / "manifest.parquet")
    for run in args.runs:
        for page_id, file in files_of(run, rows).items():
            write_atomic(args.work / run.name / "predictions" / f"{page_id}{file.suffix}", file.read_bytes())
    runs = [str(args.work / run.name) for run in args.runs]
    cli.main(["refit", *runs, "--dataset", str(folder), "--options", args.options])


def text_layer(file):
    with pages.open_pdf(file) as pdf:
        text = pdf[0].get_textpage().get_text_range()
    return text if len(squeezed(text)) > 100 else None


def flatten_tables(page):
    page["html"] = re.sub(r"</?(table|thead|tbody|tr|td|th)\b[^>]*>", " ", page["html"])


def drop_tables(page):
    page["html"] = re.sub(r"(?s)<table.*?</table>", " ", page["html"])


def garble_formulas(change):
    def garble(page):
        page["html"] = re.sub(r"(<math[^>]*>)(.*?)(?=</math>)", lambda found: found[1] + change(found[2]), page["html"])
        for block in page["blocks"]:
            if block["label"] == "equation":
                block["text"] = change(block["text"])

    return garble


def shuffle_paragraphs(page):
    parts = page["html"].split("\n")
    page["html"] = "\n".join(random.Random(0).sample(parts, len(parts)))


FAULTS = {
    "tables flattened": flatten_tables,
    "tables lost": drop_tables,
    "formulas: other digits and signs": garble_formulas(lambda tex: tex.translate(str.maketrans("012+-=", "789-+/"))),
    "formulas: fractions and powers lost": garble_formulas(lambda tex: re.sub(r"\\frac|\\sqrt|[_^]", " ", tex)),
    "paragraphs shuffled": shuffle_paragraphs,
}


def faults(args):
    sample = shipped() / "data" / "sample"
    dataset, changes = open_dataset(str(sample)), defaultdict(list)
    files = files_of(sample / "ideal", dataset.rows)
    for row in dataset.rows:
        ideal = read_prediction(files[row.page_id])
        for name, spoil in FAULTS.items():
            spoil(spoiled := read_prediction(files[row.page_id]))
            for keys in (["html", "blocks"], ["html"]) if spoiled != ideal else ():
                before, after = (
                    score_page(
                        Case(open_folder(sample / "ideal"), dataset, row, PageOutput({key: page[key] for key in keys}))
                    )["score"]
                    for page in (ideal, spoiled)
                )
                changes[f"{name} ({' and '.join(keys)})"].append(after - before)
    for name, found in sorted(changes.items()):
        falls = sum(change < 0 for change in found)
        print(f"{name}: falls on {falls} of {len(found)} pages, by {-statistics.mean(found):.3f} on average")


def time(args):
    dataset, seconds = open_dataset(args.dataset), defaultdict(list)
    files = files_of(args.run, dataset.rows)

    def timed(name, function, *arguments):
        start = sum(os.times()[:4])
        function(*arguments)
        seconds[name].append(sum(os.times()[:4]) - start)

    with tempfile.TemporaryDirectory() as cache:
        os.environ["OPB_CACHE"] = cache
        for row in dataset.rows[:: args.every]:
            for reader in ("rapidocr", "tesseract"):
                timed(reader, read_page, dataset.page_file(row), reader, "eng")
            case = Case(open_folder(args.run), dataset, row, PageOutput(read_prediction(files[row.page_id])))
            timed("every other signal", score_page, case)
    for name, found in seconds.items():
        figures = {"mean": statistics.mean(found), "median": statistics.median(found), "most": max(found)}
        print(name, len(found), "pages:", json.dumps({key: round(value, 3) for key, value in figures.items()}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    parsers = {function: commands.add_parser(function.__name__) for function in (quality, faults, time)}
    parsers[quality].add_argument("dataset")
    parsers[quality].add_argument("runs", nargs="+", type=Path)
    parsers[quality].add_argument("--work", type=Path, required=True)
    parsers[quality].add_argument("--options", default="{}")
    parsers[time].add_argument("run", type=Path)
    parsers[time].add_argument("--dataset", required=True)
    parsers[time].add_argument("--every", type=int, default=1, help="take every nth page")
    for function, command in parsers.items():
        command.set_defaults(function=function)
    args = parser.parse_args()
    args.function(args)
