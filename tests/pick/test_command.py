"""`opb pick` as a user types it."""

import shlex
from pathlib import Path

import pytest
from builder.pdfs import OTHER_PROSE, PROSE, encrypted, pdf, text
from pipeline.support import KEY, ChatServer, completion

from opb.cli import main


@pytest.fixture
def opb(tmp_path, monkeypatch, capsys):
    """The command line, in a folder that has `docs/` of three pages. Returns what it printed, or its error."""
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "a.pdf").write_bytes(pdf(text(PROSE), text(OTHER_PROSE)))
    (tmp_path / "docs" / "b.pdf").write_bytes(pdf(text(PROSE) + text(OTHER_PROSE, y=500)))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")

    def run(line, fails=False):
        if not fails:
            main(shlex.split(line))
            return capsys.readouterr().out
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(line))
        return str(stop.value.code)

    return run


@pytest.fixture
def server(monkeypatch):
    """Two paid systems behind one server. `flags` choose them."""
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    with ChatServer() as running:
        running.script = lambda n: completion(f"<p>{' '.join(PROSE)}</p><p>{' '.join(OTHER_PROSE)}</p>", cost=0.01)
        running.flags = " ".join(f"--set {name}.base_url={running.url}" for name in ("gemini", "openrouter"))
        running.flags += " --set reuse_shared=false"
        yield running
        running.shutdown()


def test_widening_buys_only_the_new_pages_and_leaves_ordinary_runs(opb, server):
    Path("docs/locked.pdf").write_bytes(encrypted())
    pick = f"pick docs --out docs/results --systems gemini,openrouter {server.flags}"  # whose pictures are no documents
    said = " ".join(opb(f"{pick} --pages 2").split())
    assert "a sample of the folder's 3 pages" in said and "1 file or page that could not be opened" in said
    assert "locked.pdf" in Path("docs/results/skipped.txt").read_text()
    assert server.calls == 4
    opb(f"{pick} --all")
    assert server.calls == 6
    assert set(server.bought.values()) == {1}
    assert "3 pages" in opb("leaderboard docs/results/runs/gemini docs/results/runs/openrouter")
    opb("check --dataset docs/results/dataset")


def test_one_budget_covers_all_parsers(opb, server):
    pick = f"pick docs --systems gemini openrouter {server.flags} --set workers=1"
    assert "Nothing was bought" in opb(f"{pick} --budget 0.001", fails=True)
    assert server.calls == 0
    server.script = lambda n: completion(cost=0.1)  # far above the estimate
    assert "openrouter did not finish" in opb(f"{pick} --budget 0.6", fails=True)
    assert server.calls == 4
    assert "openrouter, which did not finish" in Path("docs-pick/recommendation.txt").read_text()


def test_a_missing_key_stops_it_before_anything_is_bought(opb, server, monkeypatch):
    monkeypatch.delenv("OPENROUTER_API_KEY")
    assert "OPENROUTER_API_KEY" in opb(f"pick docs --systems gemini openrouter {server.flags}", fails=True)
    assert server.calls == 0


def test_a_teacher_is_paid_once_marked_and_not_recommended(opb, server):
    said = opb(f"pick docs --systems openrouter --teacher gemini {server.flags}")
    assert set(server.bought.values()) == {1}
    assert "gemini ★ (teacher)" in said
    assert "Only openrouter was tried" in said
    assert "tests from teacher:gemini" in opb(
        f"dataset build docs set --teacher gemini {server.flags.split(' --set')[0]}"
    )
    assert set(server.bought.values()) == {1}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere", "not a folder"),
        ("docs --out .", "holds the documents"),
        ("docs/.. --out docs", "did not write"),
        ("docs --systems litparse", "liteparse"),
        ("docs --systems pdfium --teacher pdfium", "name another parser"),
        ("docs --systems pdfium --pages 0", "1 or more"),
        ("docs --systems pdfium --set system.dpi=3", "its system's name"),
    ],
)
def test_mistakes_are_named_and_leave_nothing(opb, arguments, message):
    assert message in opb(f"pick {arguments}", fails=True)
    assert [path.name for path in Path().iterdir()] == ["docs"]
