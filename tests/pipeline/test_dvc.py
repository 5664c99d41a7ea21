"""The real `dvc`, against a server that counts its calls."""

import csv
import io
import os
import re
import shlex
import shutil
import signal
import time

import psutil
import pytest
from pipeline.support import TEXT, Shell, as_set, completion, stages_run, wait_until, write_gold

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
    server.script = lambda n: (500, {}) if n <= 5 else completion()
    workspace("opb", "params", *paid, "workers=1")
    workspace("dvc", "repro")
    assert workspace.summary()["failed"]["system"] == 1

    write_gold(dataset, "p1", TEXT)
    assert stages_run(workspace("dvc", "repro")) == ["fetch", "grade", "report"]

    workspace("dvc", "exp", "run", *as_set([*paid, "retry_failed=true"]))
    workspace("dvc", "exp", "run", *as_set(paid))
    assert (workspace.summary()["coverage"], server.calls) == (1, 11)
    shutil.rmtree(os.environ["OPB_STORE"])
    shutil.rmtree(workspace.folder / "runs")
    workspace("dvc", "repro")  # as a teammate would, whose run cache has the failure too
    assert (workspace.summary()["coverage"], server.calls) == (1, 11)

    with (workspace.folder / "conf/system/gemini.yaml").open("a") as conf:
        conf.write("\nlong_edge: 64\n")
    assert "opb params system=gemini" in workspace("dvc", "repro", fails=True)
    assert not (workspace.folder / "runs/current/unit_tests/summary.json").exists()


@posix
def test_no_interruption_buys_an_answer_twice(workspace, paid, server):
    """Each way of running is stopped with one call in flight, and the next goes on from there."""
    overrides = [*paid, "workers=1"]
    workspace("opb", "params", *overrides)
    ways = [
        (["repro"], signal.SIGINT),
        (["repro"], signal.SIGKILL),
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
    server.script = lambda n: completion()
    workspace("dvc", "repro")
    assert workspace.summary()["coverage"] == 1
    assert server.calls == 6 + 2  # the two that were in flight at a SIGKILL never came back


@posix
def test_a_killed_queue_stops_buying_and_two_experiments_share(workspace, paid, server):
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

    server.script = lambda n: time.sleep(0.7) or completion()
    (workspace.folder / "conf/system/untracked.yaml").write_text("defaults: [gemini, _self_]\nname: untracked")
    paid = ["system=untracked", *paid[1:]]
    both = [
        workspace.start("dvc", "exp", "run", "--temp", *as_set([*paid, "workers=1", f"timeout={n}"])) for n in (50, 60)
    ]
    outputs = [process.communicate(timeout=120)[0] for process in both]
    assert all("\nheadline " in output for output in outputs), outputs
    assert list(server.bought.values()) == [1] * 6


class Team:
    """One member who pays, and a DVC remote and a git remote to share through."""

    def __init__(self, workspace, tmp_path):
        self.payer, self.tmp_path = workspace, tmp_path
        workspace("git", "clone", "--bare", ".", tmp_path / "origin.git")
        workspace("git", "remote", "add", "origin", tmp_path / "origin.git")

    def use_remote(self, **settings):
        with (self.payer.folder / ".dvc/config").open("a") as config:
            config.write('[remote "team"]\n' + "".join(f"{key} = {value}\n" for key, value in settings.items()))
        self.payer("dvc", "remote", "default", "team")

    def publish(self, *files):
        self.payer("git", "add", *files)
        self.payer("git", "commit", "--message", "share")
        self.payer("git", "push", "origin", "HEAD")

    def newcomer(self, name):
        """With a fresh clone, an empty store and no key."""
        self.payer("git", "clone", self.tmp_path / "origin.git", self.tmp_path / name)
        return Shell(self.tmp_path / name, OPB_STORE=str(self.tmp_path / f"{name}-store"), GEMINI_API_KEY="")

    def widen(self, member, overrides, *options, fails=False):
        member.environment.pop("GEMINI_API_KEY", None)
        member("opb", "params", *overrides)
        return member("dvc", "repro", *options, fails=fails)


def test_a_teammate_gets_the_same_summary_from_a_folder(workspace, paid, server, tmp_path):
    team = Team(workspace, tmp_path)
    team.use_remote(url=tmp_path / "remote")
    workspace("opb", "params", *paid, "rows.sample=4")
    workspace("dvc", "repro")
    workspace("dvc", "push", "--run-cache")

    team.publish(".dvc/config", "params.yaml")
    without_lock = team.newcomer("first")
    without_lock("dvc", "repro", "--pull")
    assert (without_lock.summary(), server.calls) == (workspace.summary(), 4)
    team.widen(team.newcomer("second"), [*paid, "rows.sample=5"], "--pull")
    assert server.calls == 5

    team.publish("dvc.lock")
    with_lock = team.newcomer("third")
    (tmp_path / "remote").rename(tmp_path / "unmounted")
    assert "reuse_shared=false" in team.widen(with_lock, paid, fails=True)
    (tmp_path / "unmounted").rename(tmp_path / "remote")
    with_lock("dvc", "repro")
    assert server.calls == 7


def test_a_teammate_pulls_a_lock_and_experiments_from_s3(workspace, paid, server, tmp_path):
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
        workspace("opb", "params", *paid, "rows.sample=2")
        workspace("dvc", "repro")
        workspace("dvc", "push")
        team.publish(".dvc/config", "params.yaml", "dvc.lock")
        committed = workspace.summary()
        workspace("dvc", "exp", "run", "--name", "all", *as_set(paid))
        workspace("dvc", "exp", "push", "origin", "all")

        teammate = team.newcomer("teammate")
        teammate("dvc", "repro", "--pull")
        assert teammate.summary() == committed
        teammate("dvc", "exp", "pull", "origin", "all")
        teammate("opb", "collect")
    finally:
        s3.stop()
    assert teammate.summary(workspace.summary()["run"]) == workspace.summary()
    assert server.calls == 6
