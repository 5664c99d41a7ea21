"""A dataset that the first release built is rebuilt with its user's edits. Never regenerate format-1/."""

import json
import shutil
from pathlib import Path

import pytest
from builder.folders import Folders

STORED = Path(__file__).with_name("format-1")
REPORT, TIDES = 0, 2  # pages


@pytest.fixture
def stored(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    return sorted((tmp_path / "dataset" / "gold").iterdir())


def rewrite(path, change):
    gold = json.loads(path.read_bytes())
    change(gold["tests"])
    path.write_text(json.dumps(gold))
    return gold["tests"]


def cells(made):
    return [test["args"]["cell"]["text"] for test in made.tests("table_cell", TIDES)]


def test_pages_keep_their_bytes_and_tests_gain_places(tmp_path, stored):
    made = Folders(tmp_path, {})
    for row in made.rows:
        assert (made.out / row.doc_path).read_bytes() == (STORED / "dataset" / row.doc_path).read_bytes()
    assert made.built.counts["edited"] == 0
    assert all(test["args"]["content"]["place"] for test in made.tests("present"))
    assert cells(made) == ["Leith", "5.6", "0.8", "Wick", "3.5", "0.6"]


def test_edits_survive_although_tests_are_now_worded_otherwise(tmp_path, stored):
    def change_report(tests):
        tests[0]["args"]["content"]["max_diffs"] = 4
        del tests[-1], tests[1]
        tests.append({"id": "mine", "test_type": "present", "args": {"content": {"text": "signal tower"}}})

    def change_tides(tests):
        tests[2]["args"]["top_heading"]["text"] = "High tide"
        del tests[3]

    report, tides = rewrite(stored[REPORT], change_report), rewrite(stored[TIDES], change_tides)
    transcript = tmp_path / "dataset" / "transcripts" / stored[REPORT].with_suffix(".txt").name
    transcript.write_text("Corrected.")
    for _ in range(2):
        made = Folders(tmp_path, {})
        assert report[0] in made.tests() and report[-1] in made.tests()
        assert made.wanted().count(report[0]["args"]["content"]["text"]) == 1
        assert "turned north past the old signal tower while" not in made.wanted()
        assert made.tests("no_invented_text") == []
        assert tides[2] in made.tests(page=TIDES)
        assert sorted(cells(made)) == ["0.6", "3.5", "5.6", "Leith", "Wick"]
        assert transcript.read_text() == "Corrected."


def test_a_deleted_cell_stays_so_when_its_table_changes(tmp_path, stored):
    made = Folders(tmp_path, {})
    rewrite(stored[TIDES], lambda tests: tests.remove(made.tests("table_cell", TIDES)[4]))
    made.build({"tides.md": (made.source / "tides.md").read_text().replace("High", "Highest").replace("Wick", "Oban")})
    assert cells(made) == ["Leith", "5.6", "0.8", "Oban", "0.6"]


def test_a_moved_place_is_an_edit(tmp_path, stored):
    made = Folders(tmp_path, {})
    moved = rewrite(stored[REPORT], lambda tests: tests[0]["args"]["content"].update(place=[[0, 0, 0.5, 0.5]]))[0]
    for _ in range(2):
        made.build()
        assert moved in made.tests()
