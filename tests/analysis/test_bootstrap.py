import numpy as np
import pytest
from analysis.made_up_runs import verdicts_of

from opb.analysis.bootstrap import Bootstrap, Resampling
from opb.errors import OpbError


def clustered(random, documents, truth, systems=1):
    document = np.repeat(np.arange(documents), random.integers(1, 15, documents))
    rates = random.beta(3 * truth, 3 * (1 - truth), (systems, documents))
    return random.random((systems, len(document))) < rates[:, document], document


def everything(verdicts):
    return np.ones(len(verdicts.table), bool)


@pytest.mark.parametrize("documents", [15, 100])
def test_intervals_hold_the_truth_about_95_times_in_100(documents):
    random, held = np.random.default_rng(1), []
    for seed in range(300):
        verdicts = verdicts_of(*clustered(random, documents, 0.7, systems=2))
        bootstrap = Bootstrap(verdicts, Resampling(200, seed))
        score, gap = bootstrap.scores(everything(verdicts))[0], bootstrap.gap(everything(verdicts))
        held.append([score.low <= 0.7 <= score.high, not gap.excludes_zero])
    assert np.mean(held, axis=0) == pytest.approx([0.95, 0.95], abs=0.035)


def test_a_mean_of_families_and_a_paired_gap_agree_with_scipy():
    stats = pytest.importorskip("scipy.stats")
    random = np.random.default_rng(2)
    passed, document = clustered(random, 400, 0.75, systems=2)
    is_table = random.random(len(document)) < 0.2
    parts = [is_table, ~is_table]
    bootstrap = Bootstrap(verdicts_of(passed, document), Resampling(4000))

    def headline(drawn, system):
        shares = [
            np.bincount(document, passed[system] & part)[drawn].sum(-1) / np.bincount(document, part)[drawn].sum(-1)
            for part in parts
        ]
        return np.mean(shares, axis=0)

    for ours, statistic in [
        (bootstrap.scores(*parts)[0], lambda drawn, axis: headline(drawn, 0)),
        (bootstrap.gap(*parts), lambda drawn, axis: headline(drawn, 0) - headline(drawn, 1)),
    ]:
        theirs = stats.bootstrap([np.arange(400)], statistic, method="percentile", n_resamples=4000, rng=random)
        assert (ours.low, ours.high) == pytest.approx(tuple(theirs.confidence_interval), abs=0.004)


def test_repeating_every_test_within_its_document_adds_no_certainty():
    passed, document = clustered(np.random.default_rng(3), 60, 0.6)
    once, tenfold = verdicts_of(passed, document), verdicts_of(np.tile(passed, 10), np.tile(document, 10))
    a, b = (Bootstrap(verdicts).scores(everything(verdicts))[0] for verdicts in (once, tenfold))
    assert (b.low, b.high, b.tests, b.documents) == pytest.approx((a.low, a.high, 10 * a.tests, 60))


def test_three_documents_prove_neither_perfection_nor_a_lead():
    verdicts = verdicts_of([[True] * 3, [False] * 3], [0, 1, 2])
    bootstrap = Bootstrap(verdicts)
    best, worst = bootstrap.scores(everything(verdicts))
    assert best.thin and best.low < 0.5 < worst.high
    assert not bootstrap.gap(everything(verdicts)).excludes_zero


def test_the_seed_decides_the_interval():
    verdicts = verdicts_of(*clustered(np.random.default_rng(4), 80, 0.6))
    first, again, other = (Bootstrap(verdicts, Resampling(seed=s)).scores(everything(verdicts)) for s in (5, 5, 6))
    assert first == again != other


@pytest.mark.parametrize("settings", [{"resamples": 5}, {"resamples": 10**9}, {"level": 95}, {"seed": -1}])
def test_senseless_settings_are_refused(settings):
    with pytest.raises(OpbError, match=next(iter(settings))):
        Resampling(**settings)


def test_a_family_of_one_test_widens_the_headline_and_makes_no_lead():
    passed = np.ones((2, 301), bool)
    passed[1, -1] = False
    verdicts = verdicts_of(passed, np.arange(301), family=["text"] * 150 + ["tables"] * 150 + ["layout"])
    bootstrap = Bootstrap(verdicts)
    best, other = bootstrap.headlines()
    assert (best.low, other.high) == pytest.approx((1 - 0.95 / 3, (2 + 0.95) / 3), abs=0.001)
    assert not bootstrap.headline_gap().excludes_zero


@pytest.mark.parametrize("documents", [20, 50])
def test_the_gap_to_a_near_copy_holds_the_truth(documents):
    random, held = np.random.default_rng(5), []
    for seed in range(200):
        first, document = clustered(random, documents, 0.8)
        kept = random.random(len(document)) < random.beta(3.8, 0.2, documents)[document]
        verdicts = verdicts_of([first[0], first[0] & kept], document)
        gap = Bootstrap(verdicts, Resampling(200, seed)).gap(everything(verdicts))
        held.append(gap.low <= 0.8 * 0.05 <= gap.high)
    assert np.mean(held) >= 0.93
