"""Time the leaderboard, the subset and the report at the published dataset's size: 57,720 tests on 4,440 pages.

python benchmarks/leaderboard.py [FOLDER]     FOLDER keeps the dataset and its runs for the next time
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import synthetic

from opb.analysis.verdicts import HARD

PAGES, SYSTEMS = 4440, 40
RARE_TAGS = [*HARD[:-1], *(f"c{century}" for century in range(10, 21)), "deu", "fra", "jpn", "rus", "Cyrl", "Hani"]
ONE_RUN = "from opb.cli import main; main(['leaderboard', 'good', '--out', 'one', '--quick'])"


def prepare(folder):
    """Two systems are graded, and the others are copies: statistics take as long on any verdicts."""
    synthetic.make(folder, PAGES)
    chance = random.Random(0)
    for file in sorted((folder / "dataset/gold").iterdir()):
        gold, tags = json.loads(file.read_text()), ["Latn", "eng", *chance.sample(RARE_TAGS, 3)]
        file.write_text(json.dumps({"tests": [test | {"tags": tags} for test in gold["tests"]]}))
    for name in ("good", "poor"):
        subprocess.run(["opb", "grade", name, "--dataset", "dataset"], cwd=folder, check=True, capture_output=True)
    for number in range(SYSTEMS):
        source, skip = folder / ("good", "poor")[number % 2], shutil.ignore_patterns("details")
        shutil.copytree(source, folder / f"runs/{number:02}", copy_function=os.link, ignore=skip)


def timed(title, command, folder):
    before, start = os.times(), time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{title}: {time.perf_counter() - start:.1f} s ({cpu:.1f} s of CPU)", flush=True)


def time_in_browser(index):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        arguments = ["--disable-background-networking"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments).new_page()
        for title, address in {
            "opens": "",
            "re-ranks on all tests": "label=tag:eng",
            "a test": "view=page&test=9",
        }.items():
            page.goto("about:blank")
            start = time.perf_counter()
            page.goto(f"{index.as_uri()}#{address}")
            page.wait_for_selector("main[aria-busy=false]")
            print(f"report of 10 systems, {title}: {time.perf_counter() - start:.2f} s")


def main(folder):
    os.environ["OPB_CACHE"] = str(folder / "cache")
    if not (folder / "runs").exists():
        prepare(folder)
    shutil.rmtree(folder / "cache", ignore_errors=True)
    ten = [f"runs/{number:02}" for number in range(10)]
    timed("one run's report, empty cache", [sys.executable, "-c", ONE_RUN], folder)
    timed("leaderboard of 40, empty cache", ["opb", "leaderboard"], folder)
    timed("leaderboard of 40", ["opb", "leaderboard"], folder)
    timed("subset of 40", ["opb", "subset", "--force"], folder)
    timed("report of 10, drawing every page", ["opb", "leaderboard", *ten, "--out", "ten"], folder)
    timed("leaderboard and report of 40", ["opb", "leaderboard", "--out", "forty"], folder)
    timed("one run's report, pictures cached", [sys.executable, "-c", ONE_RUN], folder)
    time_in_browser(folder / "ten/index.html")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch).absolute())
