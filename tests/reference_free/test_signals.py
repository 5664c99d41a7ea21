"""Signals on made-up readings, tokens and embeddings."""

import math
import random

import numpy as np
import pytest

from opb.ocr.reading import Line
from opb.scorers.reference_free import agreement, models, tables
from opb.scorers.reference_free.output import Output, trigram_f1
from opb.unit_tests.derive.places import squeezed

PROSE = [
    "The lock keeper opens the upper gates at seven",
    "and lets the barges through in order of arrival.",
    "Moorings below the weir are reserved for visitors",
    "who have paid the daily charge at the office.",
]


def line(text, left=0, top=0, doubted=(), in_picture=False):
    return Line([left, top, left + 400, top + 20], text, squeezed(text), list(doubted), 0, in_picture, False)


def agreed(lines, text):
    return agreement.text_agreement(lines, agreement.locate(lines, squeezed(text)), squeezed(text))


def test_trigram_f1():
    assert trigram_f1("abcde", "abcd") == pytest.approx(2 * 2 / (3 + 2))
    assert (trigram_f1("", ""), trigram_f1("7", "7"), trigram_f1("7", "")) == (1, 1, 0)


def test_the_output_is_believed_only_where_the_reader_doubts():
    lines = [line("the c1erk signed", doubted=range(3, 8))]
    assert agreed(lines, "the clerk signed")["reader"] == 1 > agreed(lines, "the clerk signed")["reader_strict"]
    assert agreed(lines, "the clerk singed")["reader"] < 1


def test_a_pictures_words_may_be_left_out_and_cost_less_than_invention():
    lines = [line(PROSE[0]), line("Cancel Back Next", in_picture=True)]
    without, written, invented = (agreed(lines, PROSE[0] + more)["reader"] for more in ("", "CancelBackNext", "x" * 14))
    assert without == 1 > written > invented


def test_interleaved_columns_are_a_fault_of_order_not_of_text():
    lines = [line(PROSE[n], left=500 * (n // 2), top=25 * (n % 2)) for n in (0, 2, 1, 3)]
    for order, share in [((0, 1, 2, 3), 1), ((0, 2, 1, 3), 0)]:
        text = squeezed("".join(PROSE[n] for n in order))
        assert agreement.order_agreement(lines, agreement.locate(lines, text)) == share
        assert agreed(lines, text)["reader"] == 1


def test_agreement_is_a_share_whatever_the_texts():
    chance = random.Random(0)
    for _ in range(300):
        *texts, output = ("".join(chance.choices("abéя ", k=chance.choice([0, 1, 2, 9, 40]))) for _ in range(4))
        lines = [
            line(text, doubted=range(len(squeezed(text)) // 2), in_picture=chance.random() < 0.3) for text in texts
        ]
        lines[0].unread = chance.choice([0, 5])
        assert all(0 <= share <= 1 for share in agreed(lines, output).values())


def test_token_statistics():
    sure, torn = [0.0, [0.0, -math.inf]], [-2.0, [-2.0] * 5 + [-9.0]]
    blocks = [
        {"label": label, "bbox": [0, 0, 1, 1], "logprobs": [torn] + [sure] * 29} for label in ("text", "equation")
    ]
    found = models.token_signals(Output({"blocks": [{"label": "figure", "bbox": [0, 0, 1, 1]}, *blocks]}).blocks)
    assert found["elements"][0] == pytest.approx(
        {
            "block": 1,
            "logprob_mean": -2 / 30,
            "logprob_min": -2,
            "logprob_max": 0,
            "entropy_mean": math.log(5) / 30,
            "entropy_max": math.log(5),
            "confidence": 2 / 3,
        }
    )
    assert (found["elements"][1]["confidence"], found["confidence"]) == pytest.approx((19 / 20, 2 / 3))


def test_embedding_similarity_is_the_fifth_percentile_of_the_elements(monkeypatch):
    monkeypatch.setattr(models, "_embed", lambda _, angle: np.array([[math.cos(angle), math.sin(angle)]]))
    elements = [(0, math.acos(n / 100)) for n in range(101)]
    assert models.embedding_similarity("any", elements) == pytest.approx(0.05)


def cells(rows, left=0, top=100, **flags):
    placed = ((text, left + 450 * x, top + 25 * y) for y, row in enumerate(rows) for x, text in enumerate(row))
    return [line(*cell, **flags) for cell in placed]


def as_table(rows):
    return "<table>" + "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows) + "</table>"


FLEET = [["Tern", "3,105", "Leith"], ["Gannet", "8,642", "Wick"], ["Skua", "1,977", "Oban"], ["Auk", "5,230", "Ayr"]]


@pytest.mark.parametrize("rows", [FLEET, [row[:2] for row in FLEET]], ids=["three columns", "labels and amounts"])
def test_what_became_of_a_table(rows):
    lines, flat = [line(PROSE[0]), *cells(rows)], [text for row in rows for text in row]

    def fate(html):
        [found] = tables.fates(lines, Output({"html": f"<p>{PROSE[0]}</p>{html}"}))
        return found.lost, found.flattened, found.certainty

    assert fate(as_table(rows)) == (0, 0, 1)
    assert fate("") == (1, 0, 1)
    assert fate(" ".join(flat)) == fate(as_table([[text] for text in flat])) == (0, 1, 1)
    assert fate(as_table([[" ".join(row)] for row in rows])) == (0, 1, 1)
    assert 0 < fate(as_table(rows[:1]))[0] < 1


def test_formulas_columns_of_prose_and_screenshots_are_no_tables():
    assert tables.find(cells([["a = b", "x", "∑ y"], ["c ≤ d", "z", "√2"], ["e = f", "w", "n"]])) == []
    assert tables.find(cells([PROSE[:3], PROSE[1:], PROSE[:3]])) == []
    assert tables.find(cells(FLEET, in_picture=True)) == []


@pytest.mark.parametrize(("across", "down", "is_table"), [(450, 25, True), (410, 21, False), (450, 50, False)])
def test_words_that_fill_their_room_or_stand_far_apart_are_no_table(across, down, is_table):
    words = [line(f"entry {x}{y}", across * x, down * y) for x in range(3) for y in range(4)]
    assert bool(tables.find(words)) == is_table
