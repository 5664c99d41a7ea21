"""Each verdict in CASES is also that of the `olmocr` package, 0.4.27, with RapidFuzz 3.14."""

import random

import pytest
from fuzzysearch import find_near_matches

from opb.dataset.olmocr import OfficialTest
from opb.scorers.olmocr import grids
from opb.scorers.olmocr.verdicts import failures

PIPES = "| Port | Fee |\n|---|--:|\n| Leith | 12 |\n| Oban | **9** |"
SPANS = """<table><thead><tr><th>Port</th><th colspan="2">Fees</th><th>Berths</th></tr></thead>
<tr><td rowspan="2">Leith</td><td>day</td><td>12</td><td>seven</td></tr>
<tr><td colspan="2">closed</td><td>none</td></tr></table>"""


def present(text, **more):
    return {"type": "present", "text": text, **more}


def absent(text, **more):
    return {"type": "absent", "text": text, **more}


def order(before, after, **more):
    return {"type": "order", "before": before, "after": after, **more}


def table(cell, **more):
    return {"type": "table", "cell": cell, **more}


def math(source, **more):
    return {"type": "math", "math": source, **more}


def baseline(**more):
    return {"type": "baseline", **more}


# The output, the test, and a part of the reason why it fails, or None if it passes.
CASES = [
    ("The **ferry**\n_left_ <b>at</b><br>seven", present("The ferry left at seven"), None),
    ("It’s 5 µm — “so”", present('It\'s 5 μm - "so"'), None),
    ("a_b and c_d", present("ab and cd"), None),
    ("The ferry<br />left", present("ferry left"), "the nearest is"),
    ("Fish &amp; chips", present("Fish & chips"), "the nearest is"),
    ("The Ferry left", present("the ferry"), "77.8% alike, short of the 100.0% needed"),
    ("The Ferry left", present("the ferry", case_sensitive=False), None),
    ("The fairy left at seven", present("The ferry left", max_diffs=2), None),
    ("The fairy left at seven", present("The ferry left", max_diffs=1), "85.7% alike, short of the 92.9% needed"),
    ("to Lexth today", present(" Leith", max_diffs=1), None),
    ("by the ferry to Oban", present("the fexry to", max_diffs=1), "a rounding error"),
    ("e", present("The ferry left at seven"), None),
    ("", present("ferry"), 'not found: "ferry"'),
    ("", absent("ferry"), None),
    ("Page 4 of the Gazette", absent("4 of tho Gazette", max_diffs=1), 'found "4 of the Gazette", which is 93.8%'),
    ("Page 4 of the Gazette", absent("Page", last_n=10), None),
    ("Page 4 of the Gazette", absent("Pagette", first_n=4, last_n=3), 'found "Pagette"'),
    ("tower, ferry, tower", order("ferry", "tower"), None),
    ("tower, ferry", order("ferry", "tower"), "does not start before"),
    ("the signal tower", order("the signal tower", "signal"), None),
    ("the signal tower", order("the signal", "the signal tower"), "does not start before"),
    ("The fery left. A towr.", order("The ferry", "A tower", max_diffs=1), None),
    ("The fery left. A towr.", order("The ferry", "A tower"), 'the first text was not found: "The ferry"'),
    ("The ferry left. A TOWER", order("The ferry", "A tower", max_diffs=2), "the second text was not found"),
    ("ferry", baseline(), None),
    ("-- | --", baseline(), "no letter or digit"),
    ("ferry" + " la" * 30, baseline(), None),
    ("ferry" + " la" * 31, baseline(), 'more than 30 copies of " la"'),
    ("ferry" + " la" * 31 + "\n", baseline(), 'more than 30 copies of "la "'),
    ("ferry" + "." * 99 + "\n", baseline(), None),
    ("ferry 港", baseline(), '"港"'),
    ("ferry 港", baseline(check_disallowed_characters=False), None),
    ("", baseline(max_length=0), None),
    ("![a blank page](a.png) 4", baseline(max_length=3), "15 letters and digits"),
    ("![a blank page](a.png) 4", baseline(max_length=3, max_length_skips_image_alt_tags=True), None),
    (PIPES, table("9", up="12", left="Oban", top_heading="Fee", left_heading="Oban"), None),
    (PIPES, table("9", down="anything", right="at all"), None),
    (PIPES, table("12", left="Oban"), 'to its left is "Leith", not "Oban"'),
    (PIPES, table("12", top_heading="Port"), 'no heading of its column matches "Port"'),
    (PIPES, table("Oban", top_heading="Leith"), "no heading of its column"),
    (PIPES, table("9", top_heading="12"), None),
    (PIPES, table("Wick", max_diffs=9), 'no cell matches "Wick"'),
    (PIPES, table("Leith", ignore_markdown_tables=True), "no HTML table"),
    ("| Leith | 12 |", table("Leith"), "no table"),
    ("| a\\|b | c |\n| d | e |", table("c", left="b"), None),
    (SPANS, table("12", top_heading="Fees", left_heading="Leith"), None),
    (SPANS, table("closed", left="Leith", right="none"), None),
    (SPANS, table("none", up="seven"), 'above it is "12", not "seven"'),
    (SPANS, table("seven", top_heading="Fees"), None),
    ("<table><tr><td>R&amp;D<br>cost</td><td>P&L;</td></tr></table>", table("R&D cost", right="P&L"), None),
    ("<table><tr><td>Leith<td>twelve</table>", table("Leith"), "no cell matches"),
    ("<table><tr><td>Leith<td>twelve</table>", table("twelve", left="Leithtwelve"), None),
    ("so $x^2$", math("x^2"), None),
    ("so x^2", math("x^2"), "no equation in"),
    ("so $x^2$", math("x^2", ignore_dollar_delimited=True), "no equation in"),
    ("$5 for $x^2$", math("x^2"), "no equation has all its symbols"),
    (r"\[ y = x^{2} \]", math("x^2"), None),
    ("$x$", math(r"\foo"), None),
    (r"$\foo$", math(r"\quad"), None),
    ("$x_2$", math("x^2"), None),
    (r"$\dfrac{a}{\mathbf{b}} + 1$", math(r"\frac{a}{b}"), None),
    (r"$\frac{b}{a}$", math(r"\frac{a}{b}"), "not in the same places"),
    (r"$a - b$ $\foo$", math("a + b"), "the nearest lacks + (KaTeX cannot parse 1 of the output's 2)"),
    (r"$\sqrt{a + b}$", math(r"\overline{a + b}"), None),
    (r"$\deg x$", math(r"\log x"), None),
    (r"$\sum\nolimits_{i=1}^n x_i$", math(r"\sum_{i=1}^n x_i"), "not in the same places"),
    (
        r"$\left( \begin{array}{cc} a & b \\ c & d \end{array} \right)$",
        math(r"\begin{pmatrix}a&b\\c&d\end{pmatrix}"),
        None,
    ),
    (
        r"$\begin{pmatrix}a&c\\b&d\end{pmatrix}$",
        math(r"\begin{pmatrix}a&b\\c&d\end{pmatrix}"),
        "not in the same places",
    ),
]


def failure(output, test):
    return failures([output], [OfficialTest("a.pdf", "a", **test)])[0]


@pytest.mark.parametrize(("output", "test", "reason"), CASES)
def test_the_verdict_is_the_official_one(output, test, reason):
    why = failure(output, test)
    assert why is None if reason is None else reason in why


@pytest.mark.parametrize(
    ("repeats", "reason"),
    [(["ferry", "", "ferry"], None), (["ferry", ""], 'in 1 of 2 repeats: not found: "ferry"')],
)
def test_more_than_half_of_the_repeats_must_pass(repeats, reason):
    assert failures(repeats, [OfficialTest("a.pdf", "a", "present", text="ferry")]) == [reason]


def test_searching_by_stretches_finds_what_a_search_of_the_whole_page_finds():
    draw, passes = random.Random(5), 0
    for _ in range(60):
        page = "".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=900))
        edits, length = draw.choice([(1, 6), (2, 30), (3, 9), (4, 220)])
        starts = [draw.choice([0, 195, 200, 900 - length]), draw.randrange(250, 900 - length - 20)]
        draw.shuffle(starts)
        texts = [list(page[start : start + length]) for start in starts]
        for text in texts:
            for _ in range(draw.randint(1, edits + 1)):
                text[draw.randrange(length)] = draw.choice(["", "#", "##"])
        before, after = map("".join, texts)
        first, second = (find_near_matches(text, page, max_l_dist=edits) for text in (before, after))
        holds = any(one.start < other.start for one in first for other in second)
        assert (failure(page, order(before, after, max_diffs=edits)) is None) == holds
        passes += holds
    assert 5 < passes < 55


@pytest.mark.parametrize(
    ("output", "test", "reason"),
    [
        ('<table><tr><td colspan="2.0">Leith</td></tr></table>', table("Leith"), 'colspan="2.0"'),
        ('<table><tr><td colspan="-3">a</td><th rowspan="99999999999">Leith</th></tr></table>', table("Leith"), None),
        ("<table><tr><td>Leith</td></tr></table> <![odd", table("Leith"), None),
        ("<table>" + '<a b="' * 20_000, table("Leith"), "no table"),
        ("![a]" * 50_000, baseline(max_length=3, max_length_skips_image_alt_tags=True), "50000 letters"),
        ("\\( " * 100_000, math("x"), "no equation in"),
        (r"$\def\a#1{\a{#1#1}}\a x$ $\begin{alignat}{999999999}x\end{alignat}$", math("x"), "cannot parse 2"),
        ("$" + "x+" * 20_000 + "$", math("x"), "past the limit"),
        ("The ferry left. " * 70_000 + "Page 4", absent("Page 4", last_n=9), 'found "Page 4"'),
    ],
    ids=range(9),
)
def test_broken_and_runaway_outputs_get_a_verdict(output, test, reason):
    why = failure(output, test)
    assert why is None if reason is None else reason in why


def test_unclosed_rows_are_read_only_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(grids, "MAX_SLOTS", 1_000)
    (grid,) = grids.html_grids("<table>" + "<tr><td>1</td>" * 400)
    assert [len(row) for row in grid.rows] == [400, 399, 197]
