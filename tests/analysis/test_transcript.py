import pytest

from opb.dataset.sources import open_dataset
from opb.runs.opening import open_folder
from opb.runs.outputs import PageOutput
from opb.scorers.contract import Case
from opb.scorers.transcript.compare import score_page

RIGHT = {"score": 1, "cer": 0, "wer": 0, "order_free": 1}


@pytest.fixture
def score(dataset):
    def score(name, key, html):
        (dataset / "transcripts").mkdir(exist_ok=True)
        (dataset / "transcripts" / name).write_text(key, encoding="utf-8")
        opened = open_dataset(str(dataset))
        return score_page(
            Case(open_folder(dataset), opened, opened.rows[0], PageOutput({} if html is None else {"html": html}))
        )

    return score


@pytest.mark.parametrize(
    ("key", "html"),
    [
        ("Total: 17.31\r\nThank you!", "<table><tr><td>TOTAL<td>17.31</table><p>Thank <b>you</b></p>"),
        ("a < b & office", "a &lt; b &amp; oﬃce"),
        ("東京都の案内", "東京都 の<br>案内"),
        ("", "<p></p>"),
        (r"h_f = \frac{L}{D}", r"<p>$$h_{f}=\dfrac L D$$</p>"),
    ],
)
def test_markup_case_spacing_and_punctuation_are_free(score, key, html):
    assert score("p00.txt", key, html) == RIGHT


def test_error_rates(score):
    expected = {"score": 14 / 15, "cer": 1 / 15, "wer": 1 / 4, "order_free": 3 / 4}
    assert score("p00.txt", "pay 14 by March", "pay 15 by March") == pytest.approx(expected)
    assert score("p00.txt", "Coupon -0.75", "Coupon 0.75")["wer"] == 0.5


def test_another_order_costs_all_but_the_order_free_score(score):
    result = score("p00.txt", "left column right side", "right side left column")
    assert (result["wer"], result["order_free"]) == (1, 1)


@pytest.mark.parametrize(("key", "html"), [("", None), ("some words", "loop " * 99), ("", "invented")])
def test_nothing_right_scores_zero(score, key, html):
    assert score("p00.txt", key, html)["score"] == 0


def test_expected_lines_score_the_share_found(score):
    assert score("p00.lines.txt", "2 Weir Road\n\nport\n", "<p>To: 2 weir<br>road. Export</p>")["score"] == 0.5


def test_a_page_without_a_key_is_passed_over(score):
    assert score("p01.txt", "another page's", "text") is None
