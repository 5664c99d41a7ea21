import json
import random
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from omnidocbench.cases import FIELDS, FIRST, PAGES, SECOND, TABLE, record
from rapidfuzz.distance import Levenshtein
from scipy.optimize import linear_sum_assignment

from opb.dataset.omnidocbench import Block
from opb.document.from_html import markdown_of
from opb.scorers.omnidocbench import page
from opb.scorers.omnidocbench.assign import assign
from opb.scorers.omnidocbench.match import Budget, _is_inside
from opb.scorers.omnidocbench.rows import split_rows
from opb.scorers.omnidocbench.teds import tree_distances

OFFICIAL = json.loads(Path(__file__).with_name("official.json").read_text())


def scored(blocks, markdown):
    written = record("page", blocks)["layout_dets"]
    gold = [Block(b["category_type"], b[FIELDS.get(b["category_type"], "text")], b["order"]) for b in written]
    return page.score_pages([(gold, markdown)])[0]


@pytest.mark.parametrize("name", PAGES)
def test_a_page_gets_the_official_figures(name):
    result = scored(*PAGES[name])
    assert result.scores == pytest.approx(OFFICIAL[name], abs=1e-6)
    assert not result.limited


@pytest.mark.parametrize(
    ("latex", "rows"),
    [
        (r"a=b \\ \\ c=d", ["a=b", "c=d"]),
        (r"\begin{align*}a&=b \tag{1}\\[2pt]&=c\nonumber\end{align*}", ["a&=b", "&=c"]),
        (r"\begin{aligned}a\\b\end{aligned}, x \quad (1)", ["a", "b , x"]),
        (r"\left\{\begin{array}{c}a\\b\end{array}\right.", ["a", "b"]),
        (r"\left\{\begin{array}{l}a\\b\end{array}\right.", []),
        (r"\begin{array}{rcl}a&=&b\\c&=&d\end{array}", []),
        (r"x=\begin{aligned}a\\b\end{aligned}", []),
        (r"\begin{cases}a\\b\end{cases}", []),
        (r"\sum_{a\\b}", []),
    ],
)
def test_which_formulas_are_split_into_rows(latex, rows):
    assert split_rows(latex) == rows


def test_assignment_breaks_ties_as_scipy_does():
    chance = np.random.default_rng(1)
    for _ in range(500):
        cost = chance.integers(0, chance.integers(1, 6), chance.integers(0, 9, 2)) / 7
        assert assign(cost) == list(zip(*linear_sum_assignment(cost), strict=True))


def test_tree_distance_is_that_of_its_definition():
    chance = random.Random(2)

    def grow(starts, depth):
        start = len(starts)
        children = tuple(grow(starts, depth - 1) for _ in range(chance.randrange(4) if depth else 0))
        starts.append(start)
        return len(starts) - 1, children

    for _ in range(60):
        first, second = [], []
        trees = grow(first, 3), grow(second, 3)
        rename = np.array([[chance.choice([0, 0.3, 1]) for _ in second] for _ in first], dtype=float)
        rename[-1, -1] = 0

        @cache
        def forests(one, other, rename=rename):
            ways = [0] if not one and not other else []
            ways += [1 + forests(one[:-1] + one[-1][1], other)] if one else []
            ways += [1 + forests(one, other[:-1] + other[-1][1])] if other else []
            if one and other:
                (a, below_a), (b, below_b) = one[-1], other[-1]
                ways.append(rename[a, b] + forests(below_a, below_b) + forests(one[:-1], other[:-1]))
            return min(ways)

        want = forests(trees[:1], trees[1:])
        assert tree_distances(first, second, rename[:, None].copy()) == pytest.approx([want])


def test_the_search_for_a_slice_skips_no_hit():
    chance = random.Random(3)
    for _ in range(1000):
        part, whole = ("".join(chance.choices("abcd", k=chance.randint(1, most))) for most in (15, 40))
        slices = (whole[at : at + len(part)] for at in range(len(whole) - len(part) + 1))
        want = any(Levenshtein.distance(part, piece) / len(part) < 0.4 for piece in slices)
        assert _is_inside(part, whole, 0.4, Budget()) == want


@pytest.mark.parametrize("loop", ["again and again\n\n", "$\\alpha$ ", "<table><tr><td>a</td></tr></table>", "x"])
def test_a_looping_output_is_read_in_part_and_keeps_what_came_first(loop):
    result = scored([FIRST, SECOND], f"{FIRST}\n\n{SECOND}\n\n" + loop * (500_000 // len(loop)))
    assert result.limited
    assert result.scores["text_edit"] == 0


def test_a_table_too_large_to_compare_scores_nothing_and_is_flagged(monkeypatch):
    monkeypatch.setattr(page, "MOST_TABLE_WORK", 50)
    result = scored([TABLE], TABLE.replace("12", "13"))
    assert (result.scores["table_teds"], result.limited) == (0, True)


def test_any_jumble_of_markup_gets_scores():
    chance = random.Random(4)
    signs = (
        r"$ $$ \[ \] \( \) { } \\ & | ``` < > <table> </table> <tr> <td> </td> <b> ![ ]( ) ^ _ \frac \left( 1+2=3 é 中"
    )
    signs = [*signs.split(), r"\begin{array}{l}", r"\end{array}", r"\text{", "\n", "\n\n", "|\n", " ", "word", "\0"]
    for _ in range(150):
        gold, markdown = ("".join(chance.choices(signs, k=count)) for count in (8, 60))
        scores = scored([f"a{gold}", f"$${gold}$$", f"<table>{gold}</table>"], markdown).scores
        assert 0 <= scores["text_edit"] <= 1 and 0 <= scores["formula_cdm"] <= 1 and scores["table_teds"] <= 1


def test_a_table_in_latex_is_read_as_a_table():
    latex = (
        r"\begin{table}\caption{Fees}\begin{tabular}{|l|r|}\hline Port & Fee \\ Leith & 12 \\ \end{tabular}\end{table}"
    )
    assert scored([TABLE], latex).scores["table_teds"] == 1


def test_html_scores_as_the_same_page_in_markdown_does():
    gold = [("title", "Fees & dues"), FIRST, "1. Pay", "2. Sail", "$$a<b+1$$", TABLE]
    html = (
        f"<h1>Fees &amp; <i>dues</i></h1><p>{FIRST}<img alt='a gull'></p><ol><li><p>Pay</p></li><li>2. Sail</li></ol>"
        f"<math display='block'>a&lt;b+1</math>{TABLE}"
    )
    scores = scored(gold, markdown_of(html)).scores
    assert (scores["text_edit"], scores["formula_cdm"], scores["table_teds"]) == (0, 1, 1)
