"""The real huggingface_hub against a loopback server. It reads its settings on import, so each use is a process."""

import json
import os
import subprocess
import sys

import pytest
from dataset.hub_server import COMMIT, serve
from dataset.made_up import make_dataset, make_olmocr, write

from opb.dataset import check
from opb.dataset.sources import open_dataset

URL = "hf://datasets/team/pages"
PRELUDE = """
import json, pickle
from opb.dataset import check
from opb.dataset.sources import open_dataset
from opb.errors import OpbError

def error_of(function, *args):
    try:
        function(*args)
    except OpbError as error:
        return str(error)
"""


@pytest.fixture
def hub(tmp_path):
    with serve(tmp_path / "repo") as hub:
        yield hub


@pytest.fixture
def run(hub, tmp_path):
    env = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "HUGGINGFACE_"))}
    env |= {"HF_ENDPOINT": hub.url, "HF_TOKEN": "dummy", "HF_HOME": str(tmp_path / "hf"), "NO_PROXY": "127.0.0.1"}
    env |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_XET": "1", "OPB_CACHE": str(tmp_path / "cache")}

    def run(statements, result):
        script = f"{PRELUDE}\n{statements}\nprint(json.dumps([{result}]))"
        return json.loads(subprocess.run([sys.executable, "-c", script], env=env, check=True, stdout=-1).stdout)

    return run


def test_only_what_is_needed_is_fetched_once_and_then_works_offline(hub, run, tmp_path):
    write(make_dataset(hub.folder, ["a", "b", "é c"]) / "transcripts/a.txt", "text")
    local = open_dataset(hub.folder)
    opening = f"d = pickle.loads(pickle.dumps(open_dataset('{URL}@v1')))"
    assert run(opening, "d.source, d.revision, d.page_hashes(d.rows)") == [
        f"{URL}@{COMMIT}",
        COMMIT,
        local.page_hashes(local.rows),
    ]
    assert hub.downloads() == ["manifest.parquet"]

    pinned = f"d = open_dataset('{URL}@{COMMIT}'); d.download(d.rows[:1]); d.download(d.rows, pages=False)"
    assert run(pinned, "d.gold_hashes(d.rows), d.transcript(d.rows[0])") == [local.gold_hashes(local.rows), "text"]
    assert hub.downloads() == ["gold/a.json", "gold/b.json", "gold/é c.json", "pages/a.png", "transcripts/a.txt"]

    hub.stop()
    assert run(opening, "check.problems(d, d.rows, ['a'])") == [[]]
    snapshot = open_dataset(tmp_path / "hf/hub/datasets--team--pages/snapshots" / COMMIT)
    assert check.problems(snapshot, snapshot.rows, ["a"]) == []


def test_faults_are_named_and_a_download_resumes(hub, run):
    (make_dataset(hub.folder) / "gold/c.json").unlink()
    hub.damaged.add("pages/b.png")
    repo, revision, damage, gold = run(
        f"d = open_dataset('{URL}')",
        f"error_of(open_dataset, '{URL}x'), error_of(open_dataset, '{URL}@v2'), "
        "error_of(d.download, d.rows[:2]), error_of(d.tests, d.rows[2])",
    )
    assert repo.startswith(f"{URL}x: ") and "Repository Not Found" in repo
    assert revision.startswith(f"{URL}@v2: ") and "Revision Not Found" in revision
    assert "pages/b.png: was damaged" in damage
    assert gold == f"{URL}@{COMMIT}/gold/c.json: no such file"

    hub.damaged.clear()
    hub.downloads()
    assert run(f"d = open_dataset('{URL}'); d.download(d.rows[:2])", "check.problems(d, d.rows[:2])") == [[]]
    assert hub.downloads() == ["pages/b.png"]


def test_every_request_outlasts_a_bad_gateway(hub, run):
    make_dataset(hub.folder)
    hub.fails_once = True
    opening = f"import time; time.sleep = lambda seconds: None; d = open_dataset('{URL}'); d.download(d.rows)"
    assert run(opening, "check.problems(d, d.rows)") == [[]]


def test_olmocr_bench_as_the_hub_has_it(hub, run):
    make_olmocr(hub.folder / "bench_data", old_scans=[{"pdf": "old_scans/7.pdf", "type": "present", "text": "Colonel"}])
    assert run(f"d = open_dataset('{URL}')", "list(d.page_hashes(d.rows)), len(d.tests(d.rows[0]))") == [
        ["old_scans-7"],
        1,
    ]
    assert hub.downloads() == ["bench_data/old_scans.jsonl"]
