"""opb beside OmniDocBench's own scorer: how far their figures are apart, and how long each takes.

    python benchmarks/omnidocbench_agreement.py gold.json OUTPUTS... --python ENV/bin/python --official CHECKOUT

Each of OUTPUTS is one parser's folder of Markdown files. CHECKOUT is the official repository, and ENV has what it
needs. Each program grades a fresh copy, as a new process with empty caches and as many workers as there are cores.
The official scorer takes seconds for each formula, so `--every N` keeps one page in N, and `--scores FILE` takes its
figures from an earlier run, as `{parser: {"pages": {image name: {"text_edit": ..., ...}}}}`. With neither, only opb is
timed; `--pages N` then repeats the pages until there are N.
"""

import argparse
import json
import resource
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import chdir
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean

from olmocr_agreement import timed

from opb.scorers.omnidocbench import KEYS, figures
from opb.util.parallel import cores

Pages = dict[str, dict[str, float]]  # by the name of the Markdown file, less its suffix


def copy_pages(records: list[dict], outputs: Path, count: int | None, copy: Path) -> None:
    (copy / "outputs").mkdir()
    copied = []
    for number, record in enumerate(islice(cycle(records), count or len(records))):
        image = Path(record["page_info"]["image_path"]).name
        name = image if number < len(records) else f"{number}-{image}"
        shutil.copyfile(outputs / f"{image[:-4]}.md", copy / "outputs" / f"{name[:-4]}.md")
        copied.append(record | {"page_info": record["page_info"] | {"image_path": name}})
    (copy / "gold.json").write_text(json.dumps(copied))


def official_pages(python: Path, checkout: Path, copy: Path, seconds: Counter) -> Pages:
    metrics = {
        "text_block": {"metric": ["Edit_dist"]},
        "display_formula": {"metric": ["Edit_dist", "CDM"], "cdm_workers": cores()},
        "table": {"metric": ["TEDS", "Edit_dist"], "teds_workers": cores()},
        "reading_order": {"metric": ["Edit_dist"]},
    }
    dataset = {
        "dataset_name": "end2end_dataset",
        "ground_truth": {"data_path": "gold.json"},
        "prediction": {"data_path": "./outputs"},
        "match_method": "quick_match",
        "match_workers": cores(),
    }
    (copy / "config.yaml").write_text(json.dumps({"end2end_eval": {"metrics": metrics, "dataset": dataset}}))
    (copy / "result").mkdir()
    command = [python.absolute(), checkout.absolute() / "pdf_validation.py", "--config", "config.yaml"]
    with chdir(copy):
        timed(command, {"HF_HOME": str(copy / "cache"), "HF_HUB_OFFLINE": "1"}, seconds)

    def result(name: str):
        return json.loads((copy / f"result/outputs_quick_match_{name}.json").read_text())

    values = defaultdict(list)
    for key, kind in (("text_edit", "text_block"), ("order_edit", "reading_order")):
        for image, edit in result(f"{kind}_per_page_edit").items() if result(f"{kind}_result") else ():
            values[image, key].append(edit)
    for pair in result("table_result"):
        values[pair["img_id"], "table_teds"].append(pair["metric"]["TEDS"])
        values[pair["img_id"], "table_teds_structure"].append(pair["metric"]["TEDS_structure_only"])
    for pair in result("display_formula_result"):
        values[pair["img_id"], "formula_cdm"].append(pair["metric"]["CDM"])
    pages: Pages = defaultdict(dict)
    for (image, key), found in values.items():
        pages[image[:-4]][key] = fmean(found)
    return pages


def our_pages(copy: Path, seconds: Counter, *flags: str) -> Pages:
    outputs = shutil.copytree(copy / "outputs", Path(tempfile.mkdtemp(dir=copy), "outputs"))
    command = [sys.executable, "-m", "opb", "grade", outputs, "--dataset", copy / "gold.json", *flags]
    timed(command, {"OPB_CACHE": str(outputs.parent / "cache")}, seconds)
    pages = map(json.loads, (outputs / "omnidocbench/scores.jsonl").read_bytes().splitlines())
    return {page["id"]: page for page in pages}


def print_agreement(ours: Pages, theirs: Pages) -> None:
    print("| figure | official | opb | difference | pages | the same to 0.001 |\n|---|---:|---:|---:|---:|---:|")
    our_figures, their_figures = (figures([pages.get(name, {}) for name in ours]) for pages in (ours, theirs))
    for key in ("overall", *KEYS):
        if (official := their_figures[key]) is not None and (own := our_figures[key]) is not None:
            gaps = [abs(page[key] - theirs[name][key]) for name, page in ours.items() if key in theirs.get(name, {})]
            counts = f"{len(gaps)} | {sum(gap <= 0.001 for gap in gaps)}" if gaps else " | "
            print(f"| {key} | {100 * official:.2f} | {100 * own:.2f} | {100 * (own - official):+.2f} | {counts} |")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("gold", type=Path)
    arguments.add_argument("outputs", type=Path, nargs="+")
    arguments.add_argument("--python", type=Path)
    arguments.add_argument("--official", type=Path, metavar="CHECKOUT")
    arguments.add_argument("--scores", type=Path, metavar="FILE")
    arguments.add_argument("--every", type=int, default=1, metavar="N")
    arguments.add_argument("--pages", type=int, metavar="N")
    args = arguments.parse_args()
    if bool(args.python) != bool(args.official):
        arguments.error("give both --python and --official")

    records = json.loads(args.gold.read_text(encoding="utf-8"))[:: args.every]
    for outputs in args.outputs:
        seconds: defaultdict[str, Counter] = defaultdict(Counter)
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch)
            copy_pages(records, outputs, args.pages, copy)
            ours = our_pages(copy, seconds["opb, with its unit tests"])
            our_pages(copy, seconds["opb --scorer omnidocbench"], "--scorer", "omnidocbench")
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
            print(f"\n{outputs.name}, {len(ours)} pages; the largest process so far took {peak} MB\n")
            if args.official:
                print_agreement(ours, official_pages(args.python, args.official, copy, seconds["official"]))
            elif args.scores:
                stored = json.loads(args.scores.read_text())[outputs.name]["pages"]
                print_agreement(ours, {image[:-4]: page for image, page in stored.items()})
        print("\n| program | seconds | CPU seconds | times faster (CPU) |\n|---|---:|---:|---:|")
        official = seconds.get("official")
        for name, spent in seconds.items():
            ratios = [f"{official[clock] / spent[clock]:.0f}" for clock in ("wall", "cpu")] if official else None
            print(
                f"| {name} | {spent['wall']:.2f} | {spent['cpu']:.2f} | {'{} ({})'.format(*ratios) if ratios else ''} |"
            )


if __name__ == "__main__":
    main()
