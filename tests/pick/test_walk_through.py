"""The commands of docs/choose-a-parser.md print what it shows. Figures may differ, and so may the winner's losses."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from opb.builder import ocr_agreement
from opb.cli import main
from opb.systems.local import base
from opb.systems.local.tesseract import tesseract_says

ROOT = Path(__file__).parents[2]
LOSSES = 3  # that paragraph's place


def paragraphs(printed):
    without_figures = re.sub(r"\d[\d.,]*( (second|minute|hour)s?)?", "N", printed)
    found = [" ".join(paragraph.split()) for paragraph in without_figures.strip().split("\n\n")]
    return found[:LOSSES] + found[LOSSES + 1 :]


@pytest.fixture
def default_install(monkeypatch):
    """No extra is installed."""
    real = base.installed_version
    monkeypatch.setattr(
        base, "installed_version", lambda name: real(name) if name in ("liteparse", "pypdfium2") else None
    )
    monkeypatch.setattr(ocr_agreement, "find_spec", lambda name: None)
    tesseract_says.cache_clear()
    yield
    tesseract_says.cache_clear()


def test_the_walk_through(default_install, tmp_path, monkeypatch, capsys):
    page = (ROOT / "docs" / "choose-a-parser.md").read_text("utf-8")
    without_tesseract, with_tesseract = re.findall(r"```console\n\$ opb (.*?)\n(.*?)```", page, re.DOTALL)
    shutil.copytree(ROOT / "data" / "sample" / "pages", tmp_path / "my-documents")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("opb.pick.trial.PICTURE_SECONDS", 0)

    def check(command, shown):
        main(shlex.split(command))
        assert paragraphs(capsys.readouterr().out) == paragraphs(shown)

    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        check(*without_tesseract)
    tesseract_says.cache_clear()
    if shutil.which("tesseract"):
        check(*with_tesseract)
        main(shlex.split(re.findall("^opb (compare .*)", page, re.MULTILINE)[0]))
        assert "headline" in capsys.readouterr().out
