"""The ways to add a system, as docs/adding-a-system.md shows them, and `opb systems`."""

import re
import sys
import time
from pathlib import Path

import psutil
import pytest

import opb
from opb import cli
from opb.inference.workers import end_workers

MANUAL = Path(__file__).parents[2] / "docs" / "adding-a-system.md"


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """A folder with the manual's example files, each of which names itself in its first line."""
    for text, name in re.findall(r"```\w+\n(# (\S+)\n.*?)```", MANUAL.read_text(), re.DOTALL):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    end_workers()  # they keep the folder that they started in
    yield tmp_path
    end_workers()


def script(workspace, code, *arguments, **options):
    (workspace / "my script.py").write_text(f"import os, subprocess, sys, time\n{code}")
    return opb.system("command", command=[sys.executable, "my script.py", *arguments], **options)


def test_command(workspace, page):
    page = page.rename(page.with_name("-a; $(b) {output}.pdf"))
    manual = opb.system("command", command=f"'{sys.executable}' parse.py {{page}}")
    assert manual.predict(page).outputs["html"].strip() == "<h1>170 by 220</h1>"
    for word in ("first", "edited"):
        system = script(workspace, f"print({word!r}, os.path.basename(sys.argv[1]))")
        assert system.predict(page).outputs["markdown"].split() == [word, "page.png"]
    to_file = script(workspace, "open(sys.argv[1], 'w').write('<p>*a*</p>')", "{output}", "{page}", output="html")
    assert to_file.predict(page).outputs == {"html": "<p>*a*</p>"}
    assert "no luck" in script(workspace, "sys.exit('no luck')").predict(page).error.message

    child = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'])"
    hanging = script(workspace, f"open('pid', 'w').write(str({child}.pid)); time.sleep(60)")
    assert hanging.predict(page, timeout=3).error.cause == "timeout"
    time.sleep(0.2)
    pid = int((workspace / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("options", [{"command": "python -m parse"}, {"command": "python", "watch": ["."]}])
def test_modules_and_watched_files_count(workspace, options):
    before = opb.system("command", **options).identity("page")
    (workspace / "parse.py").write_text("print()")
    assert opb.system("command", **options).identity("page") != before


@pytest.mark.parametrize(("command", "message"), [(None, "not set"), ("no-such-parser", "not found"), ("'a", "quot")])
def test_a_command_that_cannot_run_stops(page, command, message):
    with pytest.raises(opb.OpbError, match=message):
        opb.system("command", command=command).predict(page)


def test_a_config_alone(workspace):
    assert opb.system("my-model").estimate("html") == pytest.approx(0.005)


def test_a_class_by_config_and_by_entry_point(workspace, page, capsys):
    assert opb.system("my-parser").predict(page).outputs["html"].strip() == "<p>170 pixels wide</p>"
    (workspace / "acme-1.dist-info").mkdir()
    (workspace / "acme-1.dist-info" / "METADATA").write_text("Name: acme\nVersion: 1\n")
    (workspace / "acme-1.dist-info" / "entry_points.txt").write_text("[opb.systems]\nacme = my_parser:MyParser\n")
    assert "170 px" in opb.system("acme", unit="px").predict(page).outputs["html"]
    cli.main(["systems"])
    assert {"acme", "my-parser", "reducto"} <= set(capsys.readouterr().out.split())


def test_one_systems_options_and_keys(capsys, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "private")
    cli.main(["systems", "gemini"])
    shown = " ".join(capsys.readouterr().out.split())
    assert "GEMINI_API_KEY (set)" in shown and 'system.boxes grid | pixels "grid"' in shown and "private" not in shown
