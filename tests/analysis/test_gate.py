import json

import numpy as np
import pytest
from analysis.made_up_runs import WORDS, make_run, verdicts_of

from opb.analysis.bootstrap import Resampling
from opb.analysis.gate import judge
from opb.cli import main


def status(capsys, *arguments):
    try:
        main(["compare", *map(str, arguments), "--fail-on-regression"])
    except SystemExit as stop:
        return stop.code, "".join(capsys.readouterr())
    return 0, capsys.readouterr().out


@pytest.fixture
def before(dataset, tmp_path):
    return make_run(tmp_path / "before", dataset)


def test_a_real_loss_fails_the_gate_and_says_what_broke(before, dataset, tmp_path, capsys):
    after = make_run(tmp_path / "after", dataset, lambda page: [*WORDS[1:], "anchr `@all`"], graded=False)
    code, text = status(capsys, before, after, "--dataset", dataset)
    assert code == 1 and text.startswith("Regression: really worse overall") and "present: 24 tests on 24 pages" in text
    assert "tag:handwriting: 100.0 to 0.0 (-100.0) on 12 documents, really worse" in text
    markdown = status(capsys, before, after, "--markdown")[1]
    assert "@" not in "".join(markdown.split("`")[::2]) and markdown.startswith("### Regression")
    result = json.loads(status(capsys, before, after, "--json")[1])
    assert (result["regressed"], result["broke"][0]["tests"], result["headline"]["gap"]) == (True, 24, 0.125)
    assert status(capsys, after, before)[0] == 0
    assert [status(capsys, before, after, "--slice", "eng", "--tolerance", points)[0] for points in (10, 15)] == [1, 0]


def test_one_flipped_test_is_shown_and_passes(before, dataset, tmp_path, capsys):
    code, text = status(capsys, before, make_run(tmp_path / "after", dataset, lambda page: WORDS[page == 0 :]))
    assert code == 0 and text.startswith("No regression") and "What broke: 1 test " in text


def test_losing_the_boxes_is_a_regression(before, dataset, tmp_path, capsys):
    code, text = status(capsys, before, make_run(tmp_path / "after", dataset, blocks=False))
    assert code == 1 and "the system gives no blocks" in text


@pytest.mark.parametrize("wrong", [["nowhere"], ["before", "--slice", "nothing"], ["before", "--tolerance", "-1"]])
def test_bad_input_has_its_own_status(before, capsys, wrong):
    assert status(capsys, before, before.parent / wrong[0], *wrong[1:])[0] == 2


def test_many_slices_raise_few_false_alarms_and_one_broken_slice_is_found():
    random, document = np.random.default_rng(0), np.repeat(np.arange(120), 5)
    suite = [f"s{number % 12}" for number in document]
    columns = {name: ["x"] * len(document) for name in ("test_type", "derivation")}
    columns |= {"suite": suite, "tags": [[name] for name in random.choice(list("abcdefgh"), len(document))]}

    def worse(passed):
        changes = judge(verdicts_of(passed, document, **columns), resampling=Resampling(400))
        return [change.name for change in changes if change.is_worse]

    equals = [random.random((2, len(document))) < random.beta(4, 1, (2, 120))[:, document] for _ in range(200)]
    assert 0 < np.mean([bool(worse(passed)) for passed in equals]) <= 0.05
    first = equals[0][0]
    assert "suite:s3" in worse([first, first & (np.array(suite) != "s3")])
