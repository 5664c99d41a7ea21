"""The sample's gold is exact, and the script makes the very files that are committed."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from opb.dataset.check import problems
from opb.dataset.dataset import Dataset
from opb.dataset.files import Folder
from opb.dataset.manifest import read_manifest
from opb.unit_tests.gold import TYPES, read_tests
from opb.unit_tests.score import score

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "data" / "sample"
ROWS, _ = read_manifest(SAMPLE / "manifest.parquet")
FORBIDDING = {"absent", "page_near_empty", "no_excess_repeats", "no_invented_text", "layout_absent", "alt_text"}
FORBIDDING |= {"max_tables", "empty_cell_ratio", "no_block_in_cell"}
every_ranked_page = pytest.mark.parametrize(
    "row", [row for row in ROWS if row.suite != "everyday"], ids=lambda row: row.page_id
)


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("*/**/*") if path.is_file()}


@every_ranked_page
def test_the_ideal_output_passes_every_test(row):
    [outputs] = json.loads((SAMPLE / "ideal" / "predictions" / f"{row.page_id}.json").read_bytes())["pages"]
    verdicts = score(outputs, read_tests(SAMPLE / row.gt_path))
    assert verdicts
    assert [verdict for verdict in verdicts if verdict.result != "pass"] == []


@every_ranked_page
def test_an_empty_output_passes_only_the_tests_that_forbid_something(row):
    tests = read_tests(SAMPLE / row.gt_path)
    passed = {verdict.id for verdict in score({"html": "", "blocks": []}, tests) if verdict.result == "pass"}
    assert passed == {test.id for test in tests if test.test_type in FORBIDDING}


def test_every_type_is_used_and_each_family_is_well_filled():
    tests = [test for row in ROWS for test in read_tests(SAMPLE / row.gt_path)]
    families = Counter(test.family for test in tests)
    assert {test.test_type for test in tests} == set(TYPES) - {"page_has_text"}  # for pages without an answer
    assert min(families["text"], families["tables"], families["layout"]) >= 100
    assert not any("handwriting" in test.tags for test in tests)


def test_the_dataset_is_sound_and_everyday_pages_have_answers_but_no_tests():
    dataset = Dataset(Folder(SAMPLE), "manifest.parquet", ROWS)
    assert problems(dataset, ROWS) == []
    everyday = [row for row in ROWS if row.suite == "everyday"]
    assert [dataset.tests(row) for row in everyday] == [[]] * 5
    assert [row.page_id for row in ROWS if dataset.transcript(row) is None] == ["parcel-label"]
    assert [row.page_id for row in ROWS if dataset.expected_lines(row)] == ["parcel-label"]


def test_the_sample_is_under_two_megabytes():
    assert sum(path.stat().st_size for path in SAMPLE.rglob("*") if path.is_file()) < 2_000_000


def test_the_script_makes_the_committed_files(tmp_path):
    pytest.importorskip("typst")
    if not all(Path("/usr/share/fonts", kind, "noto").is_dir() for kind in ("truetype", "opentype")):
        pytest.skip("needs Debian's fonts-noto-core and fonts-noto-cjk")
    subprocess.run([sys.executable, ROOT / "scripts" / "make_sample.py", tmp_path], check=True)
    made, committed = files(tmp_path), files(SAMPLE)
    assert [name for name in made | committed if made.get(name) != committed.get(name)] == []
    assert read_manifest(tmp_path / "manifest.parquet") == (ROWS, [])
