import json

import numpy as np
import pytest
from analysis.made_up_runs import WORDS, make_run, verdicts_of

from opb.analysis.results import intervals
from opb.analysis.subset import choose_subset
from opb.cli import main
from opb.dataset.sources import open_dataset
from opb.errors import OpbError
from opb.grading.ensure import ensure_graded
from opb.runs.opening import open_folder


def field(systems=10, pages=300):
    """Every third page is passed by all; `suite` has groups of unequal size."""
    random = np.random.default_rng(0)
    page = np.repeat(np.arange(pages), random.integers(2, 12, pages))
    skill = np.linspace(-1, 2, systems)[:, None] + random.normal(size=pages) + random.normal(size=(systems, pages))
    passed = (random.logistic(size=(systems, len(page))) < skill[:, page]) | (page % 3 == 0)
    return verdicts_of(passed, page, suite=np.digitize(page, [30, 100, 180]))


def test_a_subset_is_balanced_telling_and_better_than_chance_on_new_systems():
    subset = choose_subset(field(), mixes=2000)
    assert [len(set(pages)) for pages in subset.groups.values()] == [5] * 4
    assert all(int(page) < 30 for page in subset.groups["0"])
    assert all(int(page) % 3 for pages in subset.groups.values() for page in pages)
    assert subset.calibration.chosen < subset.held_out.chosen < subset.held_out.random
    assert subset == choose_subset(field(), mixes=2000)


def test_a_clear_winner_wins_every_mix_and_a_lucky_one_does_not():
    verdicts = field()
    assert choose_subset(verdicts, mixes=10).winner_wins < 0.9
    verdicts.passed[0] = True
    assert choose_subset(verdicts, mixes=10).winner_wins == 1


def test_what_cannot_be_calibrated_is_refused():
    with pytest.raises(OpbError, match="at least 3"):
        choose_subset(field(systems=2))
    with pytest.raises(OpbError, match="'0' has 30 pages"):
        choose_subset(field(), pages=200)


def test_grading_on_the_manifest_gives_the_promised_scores(dataset, tmp_path, capsys):
    runs = [make_run(tmp_path / f"runs/s{n}", dataset, lambda page, n=n: WORDS[page * n % 4 :]) for n in (1, 2, 3)]
    main(["subset", "--pages", "6", "--mixes", "100", "--json"])
    promised = json.loads(capsys.readouterr().out)["scores"]
    subset = open_dataset(str(dataset), "subset.parquet")
    assert sorted(row.group for row in subset.rows) == ["forms"] * 3 + ["letters"] * 3
    with pytest.raises(SystemExit, match="exists"):
        main(["subset"])
    assert [ensure_graded(open_folder(run), subset)["unit_tests"]["headline"] for run in runs] == pytest.approx(
        promised
    )
    assert [intervals(run)["headline"].score for run in runs] == pytest.approx(promised)
