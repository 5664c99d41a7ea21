"""The commands of docs/checkpoints.md print what it shows, but for figures and hashes."""

import re
import shlex
from pathlib import Path

from opb.util import paths


def words(text):
    return re.sub(r"\b[0-9a-f]{8}\b|\d[\d.]*", "N", text).split()


def test_the_walk_through(opb, capsys, monkeypatch):
    monkeypatch.setattr("opb.site.report.PICTURE_SECONDS", 0)
    page = (paths.shipped() / "docs/checkpoints.md").read_text("utf-8")
    Path("model.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    sessions = re.findall(r"```console\n\$ opb (.*?)\n(.*?)```", page, re.DOTALL)
    assert len(sessions) == 3
    for command, shown in sessions:
        arguments = [str(*Path().glob(word)) if "*" in word else word for word in shlex.split(command)]
        status = opb(*arguments, fails="--fail-on-regression" in command)
        printed = " ".join(words(capsys.readouterr().out if status == "1" else status))
        assert [part for part in shown.split("...\n") if " ".join(words(part)) not in printed] == []
