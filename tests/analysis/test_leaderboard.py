import csv
import io
import json
import shutil

import pytest
from analysis.made_up_runs import WORDS, add_estimates, make_dataset, make_run

from opb.analysis import tables
from opb.analysis.field import Field, grade_field
from opb.analysis.leaderboard import leaderboard, rank
from opb.analysis.names import in_sequence, names_of
from opb.dataset.sources import open_dataset
from opb.grading.ensure import ensure_graded
from opb.runs.opening import open_folder
from opb.runs.run import Run, Settings


def standings(*runs, dataset=None):
    return {
        entry.name: (entry.ranked_by, entry.rank, entry.tier, round(entry.standing.score, 3))
        for entry in leaderboard(Field(runs, dataset)).systems
    }


def edit_gold(dataset):
    for gold in dataset.glob("gold/*.json"):
        gold.write_text(gold.read_text().replace('"text": "davit"', '"text": "derrick"'))


def test_ranks_tiers_and_systems_without_a_headline(dataset, tmp_path):
    runs = tmp_path / "runs"
    make_run(runs / "best", dataset)
    make_run(runs / "twin", dataset)
    make_run(runs / "close", dataset, lambda page: WORDS[page == 0 :])
    make_run(runs / "far", dataset, lambda page: [])
    make_run(runs / "plain", dataset, blocks=False)
    make_run(runs / "current", dataset)
    assert standings() == {
        "best": ("headline", 1, 1, 1),
        "twin": ("headline", 1, 1, 1),
        "close": ("headline", 3, 1, 0.995),
        "far": ("headline", 4, 2, 0.5),
        "plain": ("text_tables", 1, 1, 1),
    }


def test_a_run_under_older_tests_is_regraded(dataset, tmp_path):
    old = make_run(tmp_path / "old", dataset)
    assert standings(old)["old"][3] == 1
    edit_gold(dataset)
    new = make_run(tmp_path / "new", dataset)
    assert standings(old, new) == {"old": ("headline", 1, 1, 0.875), "new": ("headline", 1, 1, 0.875)}


def test_old_runs_without_their_dataset_never_displace_a_current_one(dataset, tmp_path):
    gone = make_dataset(tmp_path / "gone")
    old = [make_run(tmp_path / name, gone) for name in ("a", "b")]
    shutil.rmtree(gone)
    edit_gold(dataset)
    new = make_run(tmp_path / "new", dataset)
    field = grade_field(Field([*old, new]))
    assert field.names() == ["new"]
    assert [run.command for run in field.unranked] == [f"opb grade {name} --dataset DATASET" for name in "ab"]
    assert "another benchmark version" in field.unranked[0].reason
    assert list(standings(*old)) == ["a", "b"]
    assert len(standings(*old, new, dataset=str(dataset))) == 3


def test_each_unranked_run_has_a_reason_and_a_command(dataset, tmp_path):
    whole = make_run(tmp_path / "whole", dataset)
    partial = make_run(tmp_path / "partial", dataset, graded=False)
    (partial / "predictions/p00.json").unlink()
    ensure_graded(open_folder(partial), open_dataset(str(dataset)), partial=True)
    small = make_run(tmp_path / "small", make_dataset(tmp_path / "few", pages=4))
    ungraded = make_run(tmp_path / "ungraded", dataset, graded=False)
    field = grade_field(Field([small, partial, whole, ungraded]))
    assert field.names() == ["whole"]
    assert {run.name: (run.reason, run.command) for run in field.unranked} == {
        "partial": ("incomplete: 1 of 24 pages have no answer", "opb grade partial"),
        "small": ("other pages: 4 of few, not the 24 of harbour", "opb leaderboard small --out DIR"),
        "ungraded": ("cannot be graded as it is", "opb grade ungraded --dataset DATASET"),
    }


def test_folders_of_one_name_are_told_apart(dataset, tmp_path):
    runs = [make_run(tmp_path / parent / "out", dataset) for parent in ("monday", "friday")]
    assert grade_field(Field([*runs, runs[0]])).names() == ["monday/out", "friday/out"]


def test_an_estimate_stands_beside_the_ranking_and_orders_only_a_dataset_without_tests(dataset, tmp_path, monkeypatch):
    untested = make_dataset(tmp_path / "untested", tested=False)
    for source in (dataset, untested):
        add_estimates(make_run(tmp_path / f"{source.name}-a", source), [0.2] * 24, monkeypatch)
        add_estimates(make_run(tmp_path / f"{source.name}-b", source, lambda page: []), [0.9] * 24, monkeypatch)
    assert list(standings("harbour-b", "harbour-a")) == ["harbour-a", "harbour-b"]
    assert standings("untested-a", "untested-b") == {
        "untested-b": ("reference_free", 1, 1, 0.9),
        "untested-a": ("reference_free", 2, 2, 0.2),
    }
    for name in ("harbour-a", "untested-a"):
        assert "an estimate" in tables.as_markdown(leaderboard(Field([name])))


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(1)"])
def test_csv_cells_never_become_formulas(dataset, tmp_path, name):
    board = leaderboard(Field([make_run(tmp_path / name, dataset)]))
    [row] = csv.DictReader(io.StringIO(tables.as_csv(board)))
    assert (row["system"], row["run"], row["headline"]) == (f"'{name}", f"'{name}", "1.0")


def test_names_stay_text_in_markdown(dataset, tmp_path):
    board = leaderboard(Field([make_run(tmp_path / "mine", dataset)]))
    board.systems[0].name, board.systems[0].made_tests = "a|<b>[c]\n", True
    assert r"| a\|\<b\>\[c\]  ★ | 1 | 1 | 100.0 |" in tables.as_markdown(board)


def test_the_statement_and_the_tiers_rest_on_the_paired_gap(dataset, tmp_path):
    """Pages differ widely, so the systems' own intervals overlap; but `second` is behind on every other document."""
    make_run(tmp_path / "first", dataset, lambda page: WORDS[: 1 + page // 2 % 4])
    for name in ("second", "twin"):
        make_run(tmp_path / name, dataset, lambda page: WORDS[: page // 2 % 4 + page % 2])
    make_run(tmp_path / "silent", dataset, lambda page: ["<img>"] if page else WORDS, blocks=False)
    board = leaderboard(Field(["first", "second", "twin", "silent"]))
    first, second, twin, silent = board.systems
    assert second.standing.high > first.standing.low
    assert [(entry.rank, entry.tier) for entry in (first, second, twin)] == [(1, 1), (2, 2), (2, 2)]
    assert (first.gap, second.gap.gap, second.empty, silent.empty) == (None, 0.0625, 3, 23)
    assert board.statement[0].startswith("On text and tables, which every parser takes: first leads second by 12.5 ")
    assert all(line.endswith(": a real lead.") and line in tables.as_markdown(board) for line in board.statement)
    assert leaderboard(Field(["twin", "second"])).statement == ["second and twin tie at 75.0."]


def test_runs_of_one_system_go_by_the_options_in_which_they_differ(tmp_path):
    def run(folder, **options):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "config.yaml").write_text(json.dumps({"system": options}))
        return Run(tmp_path / folder, Settings(folder, "command", {}, [], None, {}, {}))

    runs = [
        run(f"command-{step}", command=f"python /home/me/parse.py --api-key k{step} /models/step-{step}", base_url=step)
        for step in (4000, 500)
    ]
    assert in_sequence(names_of(runs)) == ["command (command=step-500)", "command (command=step-4000)"]
    assert names_of([run("a", dpi=1), run("b", dpi=1), run("c")]) == ["a", "b", "command"]


def test_published_scores_stand_apart_and_only_on_their_own_dataset(dataset, tmp_path):
    cohort = grade_field(Field([make_run(tmp_path / "mine", dataset)]))
    assert rank(cohort).published is None
    cohort.runs[0].summary["dataset"] |= {"name": "omni", "source": "hf://datasets/datalab-to/omni_parse_bench@0"}
    board = rank(cohort)
    assert [entry.name for entry in board.systems] == ["mine"] and len(board.published.scores) == 67
    assert "Published by Datalab" in tables.as_markdown(board) and "Gemini" not in tables.as_csv(board)
