"""The fit, the measures, and the published table layout."""

import io
import re

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image
from scipy import stats

from opb import cli
from opb.analysis import correlation
from opb.scorers.reference_free import composite
from opb.scorers.reference_free.composite import Sample


def made_up(count=60):
    values = np.random.default_rng(0).random((count, 3))
    return [
        Sample(f"p{n // 2}", f"d{n // 4}", 0.7 * a + 0.3 * b, {"a": a, "b": b, "noise": c})
        for n, (a, b, c) in enumerate(values)
    ]


def test_the_fit_finds_the_true_weights():
    assert composite.fit(made_up(), ["a", "b", "noise"]) == pytest.approx({"a": 0.7, "b": 0.3, "noise": 0}, abs=0.01)


def test_a_missing_signal_leaves_its_weight_to_the_others():
    assert composite.combine({"a": 0.8, "structure": 0.5}, {"a": 0.2, "b": 0.8}) == pytest.approx(0.4)


def test_a_documents_quality_has_no_say_in_its_own_held_out_scores():
    samples = made_up()
    before = composite.held_out(samples, ["a", "b", "noise"], 5, 0)
    for sample in samples[:4]:
        sample.quality = sample.parts["noise"]
    after = composite.held_out(samples, ["a", "b", "noise"], 5, 0)
    assert after[:4] == before[:4]
    assert after[4:] != before[4:]


def test_correlations_agree_with_scipys_and_a_tie_orders_no_pair():
    samples = made_up()
    signal, quality = [round(sample.parts["a"], 1) for sample in samples], [sample.quality for sample in samples]
    found = correlation.measure(signal, samples)
    for (value, low, high), theirs in [(found.spearman, stats.spearmanr), (found.pearson, stats.pearsonr)]:
        assert low < value == pytest.approx(theirs(signal, quality).statistic)
        assert value < high
    assert set(correlation.measure([1.0] * len(samples), samples).pairs) == {False}


def png(lines):
    marks = (np.arange(200)[:, None] % 20 < 8) & (np.arange(150) % 7 < 5) & (np.arange(200)[:, None] < 20 * lines)
    Image.fromarray(~marks).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def blankness(original, render):
    return np.asarray(render).mean() / 255


def table(tmp_path, wrap=lambda image: image, **changed):
    columns = {
        "page_id": [f"book{n}_page_1" for n in range(1, 7)],
        "variant": ["ocr_text"] * 6,
        "reference": [n / 10 for n in range(1, 6)] + [None],
        "masked_original": [wrap(png(10))] * 6,
        "reconstructed": [wrap(png(n)) for n in range(1, 7)],
    }
    pq.write_table(pa.table({k: v for k, v in (columns | changed).items() if v}), file := tmp_path / "table.parquet")
    return str(file)


@pytest.mark.parametrize("wrap", [lambda image: image, lambda image: {"bytes": image, "path": "x.png"}])
def test_the_published_layout_with_a_signal_of_ones_own(tmp_path, capsys, monkeypatch, wrap):
    monkeypatch.setattr(correlation, "RESAMPLES", 100)
    cli.main(["refit", "--table", table(tmp_path, wrap), "--signal", "reference_free.test_refit.blankness"])
    printed = capsys.readouterr().out
    assert re.search(r"ocr_text\n.*\nink_f1 +5 +1\.000.*blankness +5 +-1\.000", printed, re.DOTALL)


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"reference": None}, "lacks the columns reference"),
        ({"reference": ["text"] * 6}, "must be a number"),
        ({"reconstructed": [b"junk"] * 6}, "reconstructed holds no image"),
        ({"page_id": [f"book_page_{n}" for n in range(6)]}, "5 folds need as many documents"),
    ],
)
def test_a_bad_table_is_named(tmp_path, changed, message):
    with pytest.raises(SystemExit, match=message):
        cli.main(["refit", "--table", table(tmp_path, **changed)])
