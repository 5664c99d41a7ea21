"""What a release stored must open in every later one. Never regenerate format-1/; a new format gets a folder."""

import json
import os
import shutil
from pathlib import Path

import pytest
from builder.pdfs import PROSE, pdf, text
from builder.test_fonts import JAPANESE, collection
from pipeline.support import completion, write_gold

from opb.inference.keys import identities
from opb.pipeline.housekeeping import delete_runs, runs_in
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


@pytest.mark.parametrize(("old_reply", "bought_again"), [("<p>12</p>", 1), (f"<p>{JAPANESE[:18]}</p>", 0)])
@pytest.mark.parametrize("keeps_store", [True, False])
def test_an_old_answer_to_a_page_without_its_font_is_asked_again_once(
    opb, paid, server, dataset, old_reply, bought_again, keeps_store
):
    (dataset / "pages/p0.png").write_bytes(collection("Japan1", "UniJIS-UCS2-H", JAPANESE))
    (dataset / "pages/p1.png").write_bytes(pdf(text(PROSE)))
    write_gold(dataset, "p0", JAPANESE[:18])
    server.script = lambda n: completion(old_reply)
    opb("run", *paid, "rows.limit=3")
    store = Path(os.environ["OPB_STORE"])
    for file in [*store.glob("??/*.json"), *Path("runs").glob("*/records/*.json")]:  # as release 0.1.0 wrote them
        file.write_bytes(file.read_bytes().replace(b',"drawn_whole":true', b""))
    if not keeps_store:
        shutil.rmtree(store)
    server.script = lambda n: completion(f"<p>{JAPANESE}</p>")
    for _ in range(2):
        opb("run", *paid, "rows.limit=3")
        assert server.calls == 3 + bought_again
        assert opb.summary()["families"]["text"]["passed"] == 1
    assert len(list(Path("runs").glob("gemini-*"))) == 1 + bought_again
    assert len(list(store.glob("??/*.withdrawn"))) == bought_again
    assert delete_runs(runs_in(Path("runs")), Path("runs")) == 3
    assert not [*store.glob("??/*.json"), *store.glob("??/*.withdrawn")]
