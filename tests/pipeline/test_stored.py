"""What a release stored must open in every later one. Never regenerate format-1/; a new format gets a folder."""

import json
import shutil
from pathlib import Path

import pytest

from opb.inference.keys import identities
from opb.systems import catalog

STORED = Path(__file__).with_name("format-1")
SAME_RUN = ["system=gemini", "system.base_url=http://127.0.0.1:9/v1", "dataset=folder", "dataset.path=dataset"]


@pytest.fixture
def stored(opb, monkeypatch):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    monkeypatch.setenv("OPB_STORE", "store")


def test_a_store_answers_without_a_key(opb, stored):
    opb("run", *SAME_RUN)
    assert [opb.summary()[name] for name in ("headline", "refusals", "cost_usd")] == [0.5, 1, 0.02]


def test_a_run_is_regraded_ranked_and_resumed_without_its_store(opb, stored):
    shutil.rmtree("store")
    (run,) = Path("kept").rename("runs").iterdir()
    opb("regrade")
    assert "50.0" in opb("leaderboard")
    opb("resume", run)
    assert opb.summary(run.name)["refusals"] == 1


def test_a_later_format_is_refused_and_left_alone(opb, stored):
    files = [next(Path("store").glob("??/*.json")), next(Path("kept").glob("*/settings.json"))]
    for file in files:
        file.write_text(json.dumps(json.loads(file.read_text()) | {"format": 2}))
    assert "upgrade opb" in opb("run", *SAME_RUN, fails=True)
    assert "upgrade opb" in opb("grade", files[1].parent, fails=True)
    assert all(file.exists() for file in files)


def test_answers_keep_their_keys():
    """A changed identity makes every user buy that system's pages again. If that is meant, say so in the changelog."""
    recorded = json.loads((STORED / "identities.json").read_text())
    assert {name: identities(catalog.system(name)) for name in recorded} == recorded
