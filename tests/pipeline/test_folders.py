"""What opb does to folders: it removes only what it wrote, and runs outlive their dataset."""

import json
import os
import unicodedata
from pathlib import Path

import pytest
from pipeline.support import TEXT, add_page, draw_page, write_gold

from opb.dataset.files import Folder
from opb.errors import OpbError

MINE = [
    "notes.txt",
    "records/ledger.json",
    "predictions/notes.md",
    "q3/summary.json",
    "unit_tests/plot.png",
    "unit_tests/details/notes.txt",
    "report/notes.txt",
    "report/opb-report/notes.txt",
]


def test_a_users_files_outlast_every_command(opb, paid, server, dataset):
    server.script = lambda n, usual=server.script: (500, {}) if n <= 2 else usual(n)
    opb("run", *paid, "workers=1")
    kept = Path("runs", opb.summary()["run"])
    mine = [folder / name for folder in (kept, Path("runs/current")) for name in MINE]
    for file in [*mine, Path(os.environ["OPB_CACHE"], "thesis/chapter.txt")]:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("{}")

    opb("resume", kept, "--retry-failed")
    write_gold(dataset, "p1", TEXT)
    opb("regrade")
    opb("run", *paid, "ask_again=true", "rows.limit=2")
    draw_page(dataset / "pages/p0.png", 99)
    opb("resume", kept)
    assert (kept / "records/p0.json").exists()
    opb("disk", "--prune")
    assert not list(Path("runs").glob("*-*/report/index.html"))
    assert [file.name for file in Path(os.environ["OPB_CACHE"]).rglob("*") if file.is_file()] == ["chapter.txt"]
    opb("disk", "--delete", kept)
    left = sorted(file for file in kept.rglob("*") if file.is_file())
    assert left == sorted(file for file in mine if file.is_relative_to(kept))
    assert all(file.read_text() == "{}" for file in mine)


@pytest.mark.parametrize("name", ["config.yaml", "settings.json", "metrics.json", "records/p0.json"])
def test_a_file_in_the_way_stops_the_run_before_it_buys(opb, paid, server, name):
    file = Path("mine/current", name)
    file.parent.mkdir(parents=True)
    file.write_text("{}")
    assert f"{file} is not opb's" in opb("run", *paid, "--out", "mine", fails=True)
    assert (file.read_text(), server.calls) == ("{}", 0)


def test_paid_answers_go_only_when_named(opb, paid, server):
    opb("run", *paid, "rows.limit=2")
    opb("run", *paid, "rows.limit=3")
    wider = Path("runs", opb.summary()["run"])
    opb("disk", "--prune")
    assert "1 answer" in opb("disk", "--delete", wider, "runs/current")
    assert not wider.exists()
    opb("run", *paid, "rows.limit=3")
    assert server.calls == 4


def test_runs_outlive_a_change_of_dataset(opb, paid, server, dataset):
    opb("run", "-m", *paid, "system.long_edge=100,200")
    old = set(Path("runs").glob("gemini-[12]00-*"))
    draw_page(dataset / "pages/p0.png", 99)
    add_page(dataset, 6)
    opb("run", *paid, "system.long_edge=300")
    assert server.calls == 12 + 7

    board = opb("leaderboard")
    assert "7 pages" in board
    assert board.count("1 new page, 1 replaced page") == 2
    assert "unfinished" not in board
    opb("regrade")
    assert "did not finish" in opb("update", "--set", "budget_usd=0", fails=True)
    opb("update")
    assert server.calls == 12 + 7 + 2 * 2
    assert "Not ranked" not in opb("leaderboard", "--out", "board")
    assert len(json.loads(Path("board/leaderboard.json").read_text())["systems"]) == 3
    assert [opb.summary(run.name)["rows"] for run in old] == [6, 6]
    assert opb("update").count("up to date") == 3


def test_a_regrade_keeps_the_earlier_summary_and_says_what_changed(opb, paid, dataset):
    opb("run", *paid)
    before = opb.summary()
    write_gold(dataset, "p1", TEXT)
    write_gold(dataset, "p2", "harbour dues")
    opb("leaderboard")  # which regrades in passing
    assert opb("regrade", Path("runs", before["run"]), "--changes").splitlines()[1:] == [
        "  p1  p1-0  fail -> pass",
        "  p2  its tests were edited; no verdict changed",
    ]
    assert "headline 50.0 -> 66.7" in opb("regrade", "--since", before["benchmark_version"])
    (earlier,) = Path("runs", before["run"]).glob("history/unit_tests-*/summary.json")
    assert json.loads(earlier.read_text()) == before


def test_a_sweep_shares_one_budget_and_names_its_runs(opb, paid, server):
    checkpoints = "+system.extra_body.at=a/s-9/w,a/s-10/w,a/s-11/w"
    sweep = ["run", "-m", *paid, "rows.limit=2", "system.max_tokens=100", "workers=1", checkpoints]
    assert "of 3 runs did not finish" in opb(*sweep, "budget_usd=0.05", fails=True)
    assert 2 <= server.calls <= 5
    table = opb(*sweep).splitlines()[-3:]
    assert [line.split()[0].rpartition("-")[0] for line in table] == ["gemini-s-9", "gemini-s-10", "gemini-s-11"]
    assert server.calls == 6


@pytest.mark.parametrize(("on_disk", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_accents_may_be_spelt_either_way(opb, paid, dataset, on_disk, typed):
    disk, text = (unicodedata.normalize(form, "Müller") for form in (on_disk, typed))
    manifest = (dataset / "manifest.jsonl").read_text().replace('"p0"', f'"{text}"').replace('"p1"', '"summary"')
    (dataset / "manifest.jsonl").write_text(manifest.replace("pages/p0", f"{text}/{text}"), encoding="utf-8")
    (dataset / disk).mkdir()
    (dataset / "pages/p0.png").rename(dataset / disk / f"{disk}.png")
    dataset = dataset.rename(dataset.with_name(disk))
    opb("check", "--dataset", dataset, "--pin")
    pins = (dataset / "SHA256SUMS").read_text(encoding="utf-8")
    (dataset / "SHA256SUMS").write_text(unicodedata.normalize(on_disk, pins), encoding="utf-8")

    opb("run", *paid, f"dataset.path={dataset.with_name(text)}", f"rows.only={disk},summary")
    assert opb.summary()["headline"] == 0.5
    kept = Path("runs", opb.summary()["run"])
    for kind in ("records", "predictions"):
        (kept / kind / f"{text}.json").rename(kept / kind / f"{disk}.json")
    assert "50.0" in opb("leaderboard")


def test_a_link_may_lead_into_dvcs_cache_and_nowhere_else(tmp_path):
    name = f"files/md5/ab/{'c' * 30}"
    root = tmp_path / "project/data"
    for folder in (tmp_path / "project/.dvc", root / ".dvc"):
        folder.mkdir(parents=True)
    (tmp_path / "project/.dvc/config").write_text("[cache]\ndir = ../../shared\n")
    (root / ".dvc/config").write_text(f"[cache]\ndir = {tmp_path / 'private'}\n")
    targets = {"cached": f"shared/{name}", "alike": f"private/{name}", "beside": "shared/notes.txt"}
    for link, target in targets.items():
        (root / link).symlink_to(tmp_path / target)
    assert Folder(root).path("cached") == root / "cached"
    for link in ("alike", "beside"):
        with pytest.raises(OpbError, match="leaves the dataset"):
            Folder(root).path(link)


def test_another_scorers_grades_go_to_the_kept_run_and_not_among_dvcs_outs(opb, paid, dataset):
    Path("dvc.yaml").write_text("cmd: python -m opb.predict")
    (dataset / "transcripts").mkdir()
    (dataset / "transcripts/p0.txt").write_text("harbour dues paid")
    opb("run", *paid, "scorers=[unit_tests]")
    (kept,) = Path("runs").glob("gemini-*")
    assert str(kept) in opb("grade", "runs/current", "--scorer", "transcript")
    assert (kept / "transcript/summary.json").exists() and not Path("runs/current/transcript").exists()
