"""Whatever changes, every command gives today's number, and grades only the pages that changed."""

import json
import os
import random
import shutil
import sys
from pathlib import Path

import pytest
from analysis.made_up_runs import WORDS, make_dataset, make_run

from opb.analysis.field import Field
from opb.analysis.leaderboard import leaderboard
from opb.cli import main
from opb.dataset.sources import open_dataset
from opb.grading import parquet
from opb.grading.ensure import ensure_graded
from opb.runs.opening import open_folder
from opb.scorers.catalog import load_scorer
from opb.scorers.contract import Scorer
from opb.scorers.transcript import Transcript
from opb.scorers.unit_tests import UnitTests


@pytest.fixture
def dataset(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = make_dataset(tmp_path / "harbour", pages=4)
    (folder / "transcripts").mkdir()
    for page in range(4):
        (folder / f"transcripts/p0{page}.txt").write_text(" ".join(WORDS))
    return folder


@pytest.fixture
def graded(monkeypatch):
    """The pages that each scorer is given."""
    seen = []
    for kind in (UnitTests, Transcript):

        def spy(scorer, cases, score=kind.score_pages):
            seen.extend((scorer.name, case.row.page_id) for case in cases)
            return score(scorer, cases)

        monkeypatch.setattr(kind, "score_pages", spy)
    return seen


def grade(run, dataset, *scorers, **options):
    return ensure_graded(open_folder(run), open_dataset(str(dataset)), [load_scorer(s, options) for s in scorers])


def replace(file, old, new):
    """As `cp -p` would: with the size and the time that it had."""
    before = file.stat()
    assert len(old) == len(new) and old in file.read_text()
    file.write_text(file.read_text().replace(old, new))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def files_in(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    ("file", "scorers"),
    [
        ("mine/predictions/p01.json", ["transcript", "unit_tests"]),
        ("harbour/gold/p01.json", ["unit_tests"]),
        ("harbour/transcripts/p01.txt", ["transcript"]),
    ],
)
def test_an_edit_grades_its_own_page_by_the_scorers_that_read_it(dataset, graded, file, scorers):
    run = make_run(Path("mine"), dataset)
    grade(run, dataset, "transcript")
    graded.clear()
    replace(Path(file), "berth", "wharf")
    summaries = grade(run, dataset)
    assert sorted(graded) == [(scorer, "p01") for scorer in scorers]
    assert sorted(name for name, summary in summaries.items() if summary["score"] < 1) == scorers


def test_a_touched_file_grades_and_writes_nothing(dataset, graded):
    run = make_run(Path("mine"), dataset)
    written = (run / "unit_tests/summary.json").stat().st_mtime_ns
    graded.clear()
    for file in [*run.glob("predictions/*"), *dataset.glob("gold/*")]:
        file.touch()
    grade(run, dataset)
    assert graded == [] and (run / "unit_tests/summary.json").stat().st_mtime_ns == written


@pytest.mark.parametrize(
    "command", ["leaderboard a b c", "intervals a", "compare b a", "subset a b c --pages 2", "regrade a", "grade a"]
)
def test_every_command_brings_every_scorer_up_to_date(dataset, command):
    run, *_ = (make_run(Path(name), dataset) for name in "abc")
    grade(run, dataset, "transcript")
    replace(run / "predictions/p00.json", "berth", "wharf")
    main(command.split())
    assert [summary["score"] < 1 for summary in open_folder(run).summaries().values()] == [True, True]


@pytest.mark.parametrize("seed", range(4))
def test_grading_what_changed_equals_grading_afresh(dataset, seed):
    chance, run = random.Random(seed), make_run(Path("mine"), dataset, blocks=False)
    block = {"label": "heading", "bbox": [0.1, 0.2, 0.5, 0.3]}
    for _ in range(5):
        outputs = {"html": " ".join(chance.sample(WORDS, 2))} | chance.choice([{}, {"blocks": [block]}])
        (run / f"predictions/p0{chance.randrange(2) * 3}.json").write_text(json.dumps(outputs))
        chance.choice(sorted(run.glob("unit_tests/details/*"))).unlink()
        (dataset / f"transcripts/p0{chance.randrange(4)}.txt").write_text(chance.choice(WORDS))
        (run / "unit_tests/verdicts.parquet").unlink()
        grade(run, dataset, "transcript")
        fresh = shutil.copytree(run / "predictions", "fresh/mine/predictions")
        grade(Path(fresh).parent, dataset, "unit_tests", "transcript")
        assert files_in(run) == files_in(Path("fresh/mine"))
        shutil.rmtree("fresh")


def test_a_changed_manifest_row_is_noticed(dataset, graded):
    run = make_run(Path("mine"), dataset)
    (dataset / "manifest.parquet").unlink()
    rows = [f"p0{n},d{n // 2},{suite},pages/p0{n}.png,gold/p0{n}.json,html blocks" for n, suite in enumerate(SUITES)]
    (dataset / "manifest.csv").write_text("\n".join(["page_id,document,suite,doc_path,gt_path,outputs", *rows]))
    graded.clear()
    assert list(grade(run, dataset)["unit_tests"]["per_suite"]) == ["forms", "letters", "memos"]
    assert graded == [("unit_tests", "p03")]


SUITES = ["letters", "letters", "forms", "memos"]


def test_a_users_scorer_follows_its_options_and_the_modules_that_it_imports(dataset, monkeypatch, capsys):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    run = make_run(Path("mine"), dataset)
    Path("judge.py").write_text("import level\ndef fair(case): return {'score': level.X * case.options['times']}")

    def score(level, *scorers, **options):
        Path("level.py").write_text(f"X = {level}")
        found = grade(run, dataset, *scorers, **options).get("fair")
        for module in ("judge", "level"):
            sys.modules.pop(module, None)
        return found and found["score"]

    assert [score(0.25, "judge.fair", times=1), score(0.25, "judge.fair", times=2), score(0.125)] == [0.25, 0.5, 0.25]
    Path("judge.py").unlink()
    assert score(0.5) is None and "cannot be brought up to date" in capsys.readouterr().err
    assert (run / "fair/summary.json").exists()


def test_a_field_writes_nothing_until_it_is_ranked(dataset):
    run = make_run(Path("mine"), dataset, graded=False)
    field = Field([run], str(dataset))
    assert [path.name for path in run.iterdir()] == ["predictions"]
    assert leaderboard(field).systems[0].standing.score == 1


def test_a_failed_grading_keeps_the_grades_and_a_users_note_outlives_a_good_one(dataset):
    run = make_run(Path("mine"), dataset)
    (run / "unit_tests/notes.txt").write_text("mine")
    before, gold = files_in(run), (dataset / "gold/p02.json").read_text()
    (dataset / "gold/p02.json").write_text("{")
    with pytest.raises(SystemExit, match=r"p02\.json"):
        main(["grade", "mine"])
    assert files_in(run) == before
    (dataset / "gold/p02.json").write_text(gold.replace("berth", "wharf"))
    assert grade(run, dataset)["unit_tests"]["score"] < 1 and (run / "unit_tests/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("seed", range(3))
def test_revising_a_few_pages_equals_grading_afresh(tmp_path, monkeypatch, seed):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(parquet, "LINES_A_GROUP", 17)
    added_up = []
    monkeypatch.setattr(UnitTests, "add_up", lambda *given: added_up.append(1) or Scorer.add_up(*given))
    chance, dataset = random.Random(seed), make_dataset(Path("harbour"), pages=30)
    run = make_run(Path("mine"), dataset)
    rows = [f"p{n:02},d{n // 2},letters,pages/p{n:02}.png,gold/p{n:02}.json,html blocks" for n in range(30)]
    (dataset / "manifest.parquet").unlink()
    for step in range(5):
        page = chance.randrange(len(rows))
        gold = dataset / rows[page].split(",")[4]
        tests = [test | {"tags": [f"tag{step}"]} for test in json.loads(gold.read_text())["tests"]]
        gold.write_text(json.dumps({"tests": chance.sample(tests, chance.randrange(len(tests) + 1))}))
        (run / f"predictions/p{chance.randrange(30):02}.json").write_text(json.dumps({"html": chance.choice(WORDS)}))
        rows.insert(chance.randrange(len(rows)), rows.pop(page).replace("letters", chance.choice(SUITES)))
        rows.pop(chance.randrange(len(rows)))
        (dataset / "manifest.csv").write_text("\n".join(["page_id,document,suite,doc_path,gt_path,outputs", *rows]))
        added_up.clear()
        grade(run, dataset)
        assert not (step and added_up)
        grade(Path(shutil.copytree(run / "predictions", "fresh/mine/predictions")).parent, dataset)
        assert files_in(run) == files_in(Path("fresh/mine"))
        shutil.rmtree("fresh")
