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
from contextlib import contextmanager
from pathlib import Path

import psutil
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
        shutil.copytree(folder / ("good", "poor")[number % 2], folder / f"runs/{number:02}", copy_function=os.link)


def timed(title, command, folder):
    before, start = os.times(), time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{title}: {time.perf_counter() - start:.1f} s ({cpu:.1f} s of CPU)", flush=True)


def time_in_browser(folder):
    """The report of 40 systems from disk, and then a save under `opb review`, which is undone."""
    from playwright.sync_api import sync_playwright

    file = min((folder / "dataset/gold").iterdir())
    test = f"view=test&page={file.stem}&test={json.loads(file.read_text())['tests'][0]['id']}"
    views = {"opens": "", "re-ranks on all tests": "label=tag:eng", "re-ranks on one tag": "label=tag:table"}
    views |= {"a parser": "view=system", "a test": test, "the tests to review": "view=review"}
    with sync_playwright() as playwright:
        arguments = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments).new_page()
        page.set_default_timeout(120_000)
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def page_seconds():
            """Of CPU, since the page was loaded."""
            return next(
                m["value"] for m in tools.send("Performance.getMetrics")["metrics"] if m["name"] == "TaskDuration"
            )

        @contextmanager
        def timing(title, server=None):
            def spent():
                return page_seconds() + (sum(server.cpu_times()[:2]) if server else 0)

            before, start = spent() if server else 0, time.perf_counter()
            yield
            page.wait_for_selector("main[aria-busy=false]")
            print(f"{title}: {time.perf_counter() - start:.2f} s ({spent() - before:.2f} s of CPU)", flush=True)

        for title, address in views.items():
            page.goto((folder / "forty/opb-report/katex.LICENSE.txt").as_uri())
            with timing(f"report of 40, {title}"):
                page.goto(f"{(folder / 'forty/index.html').as_uri()}#{address}")
        with psutil.Popen(["opb", "review"], cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = next(line for line in server.stdout if line.startswith("Open")).split()[1].partition("#")[0]
                page.goto(f"{url}#{test}&list=review")
                for key, done in [("d", "Dropped"), ("u", "Undone")] * 2:
                    page.wait_for_selector("#drop")
                    page.wait_for_selector("[aria-busy=true]", state="detached")
                    with timing(f"review of 40, {done.lower()} and scored again", server):
                        page.keyboard.press(key)
                        page.get_by_role("status").get_by_text(done).wait_for()
            finally:
                server.terminate()


def main(folder):
    os.environ["OPB_CACHE"] = str(folder / "cache")
    if not (folder / "runs").exists():
        prepare(folder)
    subprocess.run(["opb", "leaderboard"], cwd=folder, check=True, capture_output=True)  # the copies get their names
    shutil.rmtree(folder / "cache", ignore_errors=True)
    ten = [f"runs/{number:02}" for number in range(10)]
    timed("one run's report, empty cache", [sys.executable, "-c", ONE_RUN], folder)
    timed("leaderboard of 40, empty cache", ["opb", "leaderboard"], folder)
    timed("leaderboard of 40", ["opb", "leaderboard"], folder)
    gold = min((folder / "dataset/gold").iterdir())
    gold.write_text(gold.read_text() + " ")
    timed("leaderboard of 40 after one gold file is edited", ["opb", "leaderboard"], folder)
    timed("subset of 40", ["opb", "subset", "--force"], folder)
    timed("report of 10, drawing every page", ["opb", "leaderboard", *ten, "--out", "ten"], folder)
    timed("leaderboard and report of 40", ["opb", "leaderboard", "--out", "forty"], folder)
    timed("one run's report, pictures cached", [sys.executable, "-c", ONE_RUN], folder)
    time_in_browser(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch).absolute())
