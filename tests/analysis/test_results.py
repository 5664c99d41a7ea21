import json
import shutil

import pytest
from analysis.made_up_runs import WORDS, make_dataset, make_run

from opb.analysis.results import compare, intervals
from opb.cli import main
from opb.dataset.manifest import write_manifest
from opb.dataset.sources import open_dataset
from opb.errors import OpbError
from opb.grading.ensure import ensure_graded
from opb.runs.opening import open_folder


@pytest.fixture
def patchy(dataset, tmp_path):
    """Misses `anchor` on every page, and `berth` on every other."""
    return make_run(tmp_path / "patchy", dataset, lambda page: WORDS[1 + page % 2 :])


def test_scores_are_those_of_the_summary(patchy):
    result, summary = intervals(patchy), open_folder(patchy).summary()
    assert result["headline"].score == pytest.approx(summary["headline"]) == (0.625 + 1) / 2
    for section in ("families", "per_tag", "per_suite", "per_test_type"):
        for name, expected in summary[section].items():
            found = result[section][name]
            assert (found.score, found.tests, found.documents) == (
                pytest.approx(expected["score"]),
                expected["tests"],
                expected["documents"],
            )


@pytest.mark.parametrize(
    ("expression", "score", "tests"),
    [
        ("table", 0.25, 48),
        ("table+handwriting", 0, 24),
        ("table and Not English", 0.5, 24),
        ("suite:forms, type:present", 0.625, 48),
        ("layout_kind", 1, 24),
        ("derivation:authored", 0.7, 120),
    ],
)
def test_slices(patchy, expression, score, tests):
    found = intervals(patchy, [expression])["slices"][expression]
    assert (found.score, found.tests) == (pytest.approx(score), tests)


def test_an_empty_slice_has_no_score_and_a_misspelt_one_is_named(patchy):
    assert intervals(patchy, ["eng+deu"])["slices"] == {"eng+deu": None}
    with pytest.raises(OpbError, match="did you mean handwriting"):
        intervals(patchy, ["handwritten"])


def test_without_layout_there_is_no_headline(dataset, tmp_path, patchy):
    plain = make_run(tmp_path / "plain", dataset, blocks=False)
    assert intervals(plain)["headline"] is intervals(patchy, outputs=["html"])["headline"] is None
    result = compare(plain, patchy)
    assert result["headline"] is None
    assert result["text_tables"].gap == pytest.approx(0.375)
    assert {test["family"] for test in result["flipped"]} == {"text"}


def test_compare_lists_the_tests_that_flipped(dataset, tmp_path, patchy):
    other = make_run(tmp_path / "other", dataset, lambda page: WORDS[:-1] if page == 3 else WORDS)
    result = compare(patchy, other)
    assert result["per_tag"]["handwriting"].gap == -1 and result["per_tag"]["handwriting"].excludes_zero
    assert [(t["page_id"], t["test_id"]) for t in result["flipped"] if t["passes"] == "a"] == [("p03", "davit")]
    assert len(result["flipped"]) == 37 and all(test["why"] for test in result["flipped"])
    assert len(compare(patchy, other, ["deu"])["flipped"]) == 12


def test_runs_on_different_pages_are_compared_on_those_they_share(dataset, tmp_path, patchy):
    write_manifest(open_dataset(str(dataset)).rows[5:1:-1], dataset / "few.parquet")
    few = make_run(tmp_path / "few", dataset, graded=False)
    ensure_graded(open_folder(few), open_dataset(str(dataset), "few.parquet"))
    gap = compare(patchy, few)["families"]["text"]
    assert (gap.a, gap.b, gap.pages) == (0.625, 1, 4)


def test_compare_never_mixes_versions(dataset, tmp_path, patchy):
    edited = make_dataset(tmp_path / "edited")
    gold = edited / "gold/p00.json"
    gold.write_text(gold.read_text().replace('"text": "davit"', '"text": "derrick"'))
    other = make_run(tmp_path / "other", edited)
    for _ in ("at hand", "gone"):
        with pytest.raises(OpbError, match="different tests"):
            compare(patchy, other)
        shutil.rmtree(edited, ignore_errors=True)


def test_the_commands(patchy, capsys):
    main(["intervals", "patchy/unit_tests", "--resamples", "100", "--seed", "3", "--level", "0.9", "--json"])
    assert json.loads(capsys.readouterr().out)["per_tag"]["not_english"]["score"] == 0.5
    main(["intervals", "patchy", "--slice", "table+handwriting"])
    row = capsys.readouterr().out.splitlines()[1].split()
    assert row[:2] + row[-4:] == ["table+handwriting", "0.0", "24", "24", "12", "thin"]
    main(["compare", "patchy", "patchy"])
    assert "A passes and B fails: 0 tests" in capsys.readouterr().out
