"""The real `dvc`, against a server that counts its calls."""

import csv
import io
import json
import os
import re
import shlex
import shutil
import signal
import time
from pathlib import Path

import psutil
import pytest
import yaml
from pipeline.support import TEXT, Shell, as_set, completion, stages_run, wait_until, write_gold

from opb.config import loader as config
from opb.config import stamp
from opb.errors import OpbError
from opb.pipeline.known_runs import in_results
from opb.util import paths

posix = pytest.mark.skipif(os.name != "posix", reason="signals a process group")


def test_the_readme_works_in_a_scratch_clone(tmp_path):
    """Of the files as they are now, with the default params in place of the last experiment's."""
    for name in ("conf", "data/sample"):
        shutil.copytree(paths.shipped() / name, tmp_path / name)
    (tmp_path / ".dvc").mkdir()
    for name in ("README.md", "dvc.yaml", ".dvc/config", ".dvc/.gitignore", ".dvcignore", ".gitignore"):
        shutil.copyfile(paths.shipped() / name, tmp_path / name)
    shell = Shell(tmp_path)
    shell("opb", "params")
    for command in (["init"], ["add", "--all"], ["commit", "--message", "start"]):
        shell("git", *command)

    first = shell("dvc", "repro")
    assert stages_run(first) == ["fetch", "plan", "predict", "grade", "report"]
    assert 0.1 < shell.summary()["headline"] < 0.9
    second = shell("dvc", "repro")
    assert stages_run(second) == ["fetch", "report"]
    for output in (first, second):
        assert all(f"\n{row} " in output for row in ("headline", "text", "tables", "layout", "run"))
    assert shell("git", "status", "--porcelain") == "?? dvc.lock\n"

    shell("git", "add", "dvc.lock")
    shell("git", "commit", "--message", "lock")
    readme = (tmp_path / "README.md").read_text(encoding="utf-8")
    commands = re.findall(r"^uv run ((?:opb|dvc) .*)", readme, re.MULTILINE)
    assert len(commands) == 4
    for command in commands:
        shell(*shlex.split(command, comments=True))
    assert (tmp_path / "board/index.html").exists()
    assert 0 < float(shell("python", "-c", re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1])) <= 1
    table = list(csv.DictReader(io.StringIO(shell("dvc", "exp", "show", "--csv"))))
    assert {row["system.name"] for row in table if row["text"] and row["version"]} == {"liteparse", "pdfium"}
    assert "tables" in shell("dvc", "metrics", "diff")
    assert "index.html" in shell("dvc", "plots", "diff")
    assert len(list(tmp_path.glob("runs/*-*/report/index.html"))) == 3


def test_an_edit_reruns_what_it_touches_and_a_retry_is_never_undone(workspace, paid, server, dataset):
    release = server.hold_after(5)
    preset = workspace.folder / "conf/experiment/slow.yaml"
    preset.parent.mkdir()
    preset.write_text("# @package _global_\nworkers: 1")
    workspace("opb", "params", *paid, "+experiment=slow", "timeout=3")
    workspace("dvc", "repro")
    release.set()
    assert workspace.summary()["failed"]["system"] == 1

    write_gold(dataset, "p1", TEXT)
    assert stages_run(workspace("dvc", "repro")) == ["fetch", "grade", "report"]

    workspace("dvc", "exp", "run", *as_set([*paid, "retry_failed=true"]))
    workspace("dvc", "exp", "run", *as_set([*paid, "+experiment=slow"]))
    assert (workspace.summary()["coverage"], server.calls) == (1, 7)
    shutil.rmtree(os.environ["OPB_STORE"])
    shutil.rmtree(workspace.folder / "runs")
    workspace("dvc", "repro")  # as a teammate would, whose run cache has the failure too
    assert (workspace.summary()["coverage"], server.calls) == (1, 7)

    preset.write_text("# @package _global_\nworkers: 2")
    assert "opb params +experiment=slow" in workspace("dvc", "repro", fails=True)
    assert not (workspace.folder / "runs/current/unit_tests/summary.json").exists()


@posix
def test_no_interruption_buys_an_answer_twice(workspace, paid, server):
    """Each way of running is stopped with one call in flight, and the next goes on from there."""
    overrides = [*paid, "workers=1"]
    workspace("opb", "params", *overrides)
    ways = [
        (["repro"], signal.SIGINT),
        (["exp", "run", *as_set(overrides)], signal.SIGKILL),
        (["exp", "run", "--temp", *as_set(overrides)], signal.SIGINT),
    ]
    for command, stop in ways:
        before = server.calls
        release = server.hold_after(before if stop == signal.SIGINT else before + 1)
        process = workspace.start("dvc", *command)
        wait_until(lambda: server.calls == before + (1 if stop == signal.SIGINT else 2))  # noqa: B023
        os.killpg(process.pid, stop)
        time.sleep(0.3)
        release.set()
        process.communicate(timeout=60)
        assert not (workspace.folder / "runs/current/unit_tests/summary.json").exists()

    before = server.calls
    release = server.hold_after(before)
    last = workspace.start("dvc", "repro")
    wait_until(lambda: server.calls > before)
    assert "pdfium on sample" in workspace("opb", "run", "system=pdfium", "rows.limit=1")  # in a second terminal
    release.set()
    assert "gemini on dataset" in last.communicate(timeout=120)[0]
    assert (workspace.summary()["system"], workspace.summary()["coverage"]) == ("gemini", 1)
    assert server.calls == 6 + 1  # the one that was in flight at a SIGKILL never came back


@posix
def test_a_killed_queue_stops_buying(workspace, paid, server):
    release = server.hold_after(1)
    workspace("dvc", "exp", "run", "--queue", *as_set([*paid, "workers=1"]))
    workspace.start("dvc", "queue", "start").wait()  # its worker keeps the output open
    try:
        wait_until(lambda: server.calls == 2)
        here = [
            each for each in psutil.process_iter(["cwd", "cmdline"]) if str(workspace.folder) in str(each.info["cwd"])
        ]
        stages = [each for each in here if "opb.predict" in str(each.info["cmdline"])]
        (task,) = (line.split()[0] for line in workspace("dvc", "queue", "status").splitlines() if "Running" in line)
        workspace("dvc", "queue", "kill", "--force", task)
        release.set()
        assert stages
        wait_until(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in stages))
    finally:
        release.set()
        workspace("dvc", "queue", "stop")
    assert server.calls == 2


@posix
def test_queued_experiments_read_their_snapshot_share_answers_and_write_no_secret(workspace, paid, server, dataset):
    folder = workspace.folder
    workspace.environment["GATE"] = "dummy-LEAKME-0123456789"
    ours = shutil.copytree(dataset, folder / "data/ours")
    (folder / "parse.py").write_text("print(open('weights/text').read())")
    workspace("dvc", "add", "data/ours")
    workspace("git", "add", "--all")
    (folder / "weights").mkdir()  # which nothing tracks
    (folder / "weights/text").write_text(TEXT)
    (folder / "conf/system/untracked.yaml").write_text("defaults: [gemini, _self_]\nname: untracked")
    hosted = ["system=untracked", paid[1], "+system.extra_body.api_key=${oc.env:GATE}", "workers=1", "timeout=50,60"]
    for overrides in (hosted, ["system=command", "system.command=python parse.py", "rows.limit=2"]):
        workspace("dvc", "exp", "run", "--queue", *as_set([*overrides, "dataset=folder", "dataset.path=data/ours"]))

    (folder / "parse.py").write_text("print('broken')")
    write_gold(ours, "p0", "edited after queueing")
    server.script = lambda n: time.sleep(0.5) or completion()
    workspace("dvc", "exp", "run", "--run-all", "--jobs", "2")
    refs = workspace("git", "for-each-ref", "--format=%(refname)", "refs/exps/??/*/*").split()
    assert len(refs) == 3
    assert [workspace.summary(run.name)["headline"] for run in folder.glob("runs/[cu]*-*")] == [0.5, 0.5]
    assert list(server.bought.values()) == [1] * 6
    assert server.last[1]["api_key"] == workspace.environment["GATE"]
    committed = workspace("git", "log", "--all", "--patch", "--", "*.yaml", "dvc.lock", "weights")
    assert "${oc.env:GATE}" in committed
    assert "LEAKME" not in committed
    assert "b/weights" not in committed


class Team:
    """One member who pays, and a DVC remote and a git remote to share through."""

    def __init__(self, workspace, tmp_path):
        self.payer, self.tmp_path = workspace, tmp_path
        workspace("git", "clone", "--bare", ".", tmp_path / "origin.git")
        workspace("git", "remote", "add", "origin", tmp_path / "origin.git")

    def use_remote(self, **settings):
        with (self.payer.folder / ".dvc/config").open("a") as file:
            file.write('[remote "team"]\n' + "".join(f"{key} = {value}\n" for key, value in settings.items()))
        self.payer("dvc", "remote", "default", "team")

    def publish(self, *files):
        self.payer("git", "add", *files)
        self.payer("git", "commit", "--message", "share")
        self.payer("git", "push", "origin", "HEAD")

    def newcomer(self, name):
        """With a fresh clone, an empty store and no key."""
        self.payer("git", "clone", self.tmp_path / "origin.git", self.tmp_path / name)
        return Shell(self.tmp_path / name, OPB_STORE=str(self.tmp_path / f"{name}-store"), GEMINI_API_KEY="")

    def in_process(self, member, monkeypatch):
        """Lets the `opb` fixture act as this member, who now has a key."""
        monkeypatch.chdir(member.folder)
        monkeypatch.setenv("OPB_STORE", member.environment["OPB_STORE"])


@posix
def test_a_tracked_dataset_and_its_runs_follow_git(workspace, paid, server, dataset, tmp_path, opb, monkeypatch):
    team, folder = Team(workspace, tmp_path), workspace.folder
    team.use_remote(url=tmp_path / "remote")
    with (folder / ".dvc/config").open("a") as settings:
        settings.write("[cache]\ntype = symlink\n")
    ours = shutil.copytree(dataset, folder / "data/ours")
    paid = [*paid[:2], "dataset=data/ours"]
    workspace("dvc", "add", "data/ours")
    monkeypatch.chdir(folder)
    opb("params", *paid, "rows.sample=4")
    workspace("dvc", "repro")
    assert sorted(path.name for path in folder.glob("runs/current/*/")) == ["predictions", "records", "unit_tests"]
    assert opb("status", fails=True) == "1"
    team.publish(".")
    workspace("git", "tag", "first")
    assert "current" in opb("status")
    first = workspace.summary()

    for number in range(6):
        (ours / f"gold/p{number}.json").unlink()  # a link into the cache
        write_gold(ours, f"p{number}", TEXT)
    assert opb("status", fails=True) == "1"
    opb("params", *paid, "system.long_edge=100", "rows.limit=1")
    workspace("dvc", "repro")
    team.publish(".")
    workspace("dvc", "push", "--all-commits")
    assert server.calls == 5

    # The second version is on disk and the first is checked out: DVC alone takes that for an edit.
    workspace("git", "checkout", "--quiet", "first")
    workspace("dvc", "repro", "--pull")
    assert (workspace.summary(), workspace("git", "status", "--porcelain")) == (first, "")

    teammate = team.newcomer("teammate")
    team.in_process(teammate, monkeypatch)
    assert "current" in opb("status")
    teammate("dvc", "repro", "--pull")
    assert (teammate.summary()["headline"], server.calls) == (1, 5)
    (tmp_path / "remote").rename(tmp_path / "unmounted")
    assert "reuse_shared=false" in opb("run", *paid, fails=True)
    (tmp_path / "unmounted").rename(tmp_path / "remote")
    opb("run", *paid, "rows.sample=5")
    assert server.calls == 5 + 1  # the other four pages are in the commit before
    assert f"kept as runs/{first['run']}" in opb("collect")
    provenance = json.loads(Path("runs", first["run"], "provenance.json").read_text())
    assert provenance["commit"] == workspace("git", "rev-parse", "first").strip()
    assert provenance["dataset_revision"] in (folder / "data/ours.dvc").read_text()
    assert provenance["opb"] in (folder / "requirements.txt").read_text()
    assert first["benchmark_version"] in opb("leaderboard", "HEAD~1")

    # As after `dvc gc --cloud`, with the answers in the store and nothing to say that they are.
    for gone in (tmp_path / "remote/files", "runs", Path(os.environ["OPB_STORE"], "adopted")):
        shutil.rmtree(gone)
    teammate("git", "tag", "old", "HEAD~1")
    opb("run", *paid)
    assert server.calls == 7


def test_a_teammate_pulls_experiments_and_the_run_cache_from_s3(workspace, paid, server, tmp_path, opb, monkeypatch):
    pytest.importorskip("dvc_s3")
    moto = pytest.importorskip("moto.server")
    boto3 = pytest.importorskip("boto3")
    s3 = moto.ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    s3.start()
    try:
        url = "http://{}:{}".format(*s3.get_host_and_port())
        boto3.client(
            "s3", "us-east-1", endpoint_url=url, aws_access_key_id="x", aws_secret_access_key="x"
        ).create_bucket(Bucket="runs")
        team = Team(workspace, tmp_path)
        team.use_remote(
            url="s3://runs/opb", endpointurl=url, region="us-east-1", access_key_id="x", secret_access_key="x"
        )
        team.publish(".dvc/config")
        workspace("dvc", "exp", "run", "--name", "four", *as_set([*paid, "rows.sample=4"]))
        workspace("dvc", "exp", "push", "origin", "four", "--run-cache")

        teammate = team.newcomer("teammate")
        team.in_process(teammate, monkeypatch)
        teammate("dvc", "fetch", "--run-cache")
        wider = opb("run", *paid, "rows.sample=5").split("runs/")[-1].partition("/")[0]
        assert server.calls == 5
        teammate("dvc", "exp", "pull", "origin", "four", "--no-cache")
        assert "A: four" in opb("compare", "four", f"runs/{wider}")
        opb("collect")
    finally:
        s3.stop()
    assert teammate.summary(workspace.summary()["run"]) == workspace.summary()


@posix
def test_the_walk_through_for_teams_prints_what_it_shows(tmp_path, opb, monkeypatch, capsys):
    """On three pages, for speed, so only the words are compared."""
    for who in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{who}_NAME", "test")
        monkeypatch.setenv(f"GIT_{who}_EMAIL", "test")
    page = (paths.shipped() / "docs/teams.md").read_text(encoding="utf-8")
    typed = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL))
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n|\n)*)", typed, re.MULTILINE):
        program, *arguments = shlex.split(command)
        if program == "cd":
            monkeypatch.chdir(*arguments)
        elif program != "opb":
            Shell(".")(program, *arguments)
        else:
            arguments += ["rows.only=slide,annual-report-1,annual-report-2"] * (arguments[0] == "run")
            is_stale = arguments == ["status"] and "changed" in shown
            printed = opb(*arguments, fails=is_stale) + capsys.readouterr().out
            assert set(re.findall(r"\b[a-z]{7,}\b", shown)) <= set(re.findall(r"[a-z]+", printed)), command


def test_a_workspace_of_the_first_release_is_migrated(workspace, opb, monkeypatch):
    monkeypatch.chdir(workspace.folder)
    for name in ("dvc.yaml", "params.yaml", "conf/config.yaml"):
        Path(name).write_text(re.sub(r".*dataset_dep.*\n", "", Path(name).read_text()) + "# my own note\n")
    old_stamp = yaml.safe_load(Path("params.yaml").read_text())["composed_from"]
    Path("params.yaml").write_text(Path("params.yaml").read_text().replace(old_stamp, stamp.renewed(old_stamp)))
    Path("requirements.txt").write_text("numpy")
    opb("migrate")
    assert "fetch" in workspace("dvc", "stage", "list")
    assert yaml.safe_load(Path("dvc.yaml").read_text())["stages"]["fetch"]["deps"] == ["${dataset_dep}"]
    assert config.from_params(Path("params.yaml"))
    assert "my own note" in Path("dvc.yaml").read_text()
    assert Path("requirements.txt").read_text().startswith("numpy\nopb")
    assert "up to date" in opb("migrate")


@pytest.mark.parametrize("content", ["", "<<<<<<< HEAD\nouts:\n=======\n", "outs: []\n"])
def test_a_damaged_shared_run_is_named_and_never_passed_over(opb, content):
    Path("results").mkdir()
    Path("results/weights.zip.dvc").write_text(content)  # the user's own
    assert in_results() == []
    Path("results/pdfium-4629931c-fa807f.zip.dvc").write_text(content)
    with pytest.raises(OpbError, match=r"results/pdfium-4629931c-fa807f\.zip\.dvc: damaged"):
        in_results()
