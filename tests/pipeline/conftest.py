import shutil

import pytest
from pipeline.support import KEY, ChatServer, Shell, make_dataset

from opb.cli import main


@pytest.fixture
def server():
    with ChatServer() as running:
        yield running
        running.shutdown()


@pytest.fixture
def dataset(tmp_path):
    return make_dataset(tmp_path / "dataset")


@pytest.fixture
def paid(server, dataset, monkeypatch):
    """Overrides for a paid system on the tiny dataset."""
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    return ["system=gemini", f"system.base_url={server.url}", "dataset=folder", f"dataset.path={dataset}"]


@pytest.fixture
def opb(tmp_path, monkeypatch, capsys):
    """The command line, in this process and an empty folder. Returns what it printed, or its error."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr("opb.inference.asker.backoff", lambda state: 0)

    def run(*arguments, fails=False):
        if not fails:
            main(list(map(str, arguments)))
            return capsys.readouterr().out
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return str(stop.value.code)

    run.summary = Shell(tmp_path / "work").summary
    return run


@pytest.fixture(scope="session")
def new_workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new") / "workspace"
    Shell(folder.parent)("opb", "new", folder)
    return folder


@pytest.fixture
def workspace(new_workspace, tmp_path):
    return Shell(shutil.copytree(new_workspace, tmp_path / "workspace"))
