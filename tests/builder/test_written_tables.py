"""Tests from a written table survive what a reader would not mind, and fail on what would mislead one."""

import random

import pytest

from opb.unit_tests.derive.markup import from_html
from opb.unit_tests.derive.questions import derive
from opb.unit_tests.gold import parse_tests
from opb.unit_tests.score import score

HEAD = ["Port of call", "High water", "Low water", "Dues (EUR)"]
PORTS = ["Leith", "Wick", "Oban", "Hull", "Dover", "Cork"]


def body(seed):
    values = iter(random.Random(seed).sample(range(1000, 9999), 18))
    return [[port, *(f"{next(values):,}" for _ in range(3))] for port in PORTS]


def html(rows, head="th"):
    tags = [head, *["td"] * len(rows)]
    cells = ("".join(f"<{tag}>{text}</{tag}>" for text in row) for tag, row in zip(tags, rows, strict=False))
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"


def share_passed(answer, output):
    tests = parse_tests("page", {"tests": derive("page", [from_html(answer, "html")])})
    verdicts = score({"html": output}, [test for test in tests if test.test_type == "table_cell"])
    assert len(verdicts) >= 6
    return sum(verdict.result == "pass" for verdict in verdicts) / len(verdicts)


HARMLESS = {
    "an extra header row": lambda rows: [["Tides", "", "", ""], HEAD, *rows],
    "a row of units": lambda rows: [HEAD, ["", "mm", "mm", ""], *rows],
    "a split header row": lambda rows: [*zip(*(text.split(" ", 1) for text in HEAD), strict=True), *rows],
    "a blank column": lambda rows: [[row[0], "", *row[1:]] for row in [HEAD, *rows]],
    "bold and line breaks": lambda rows: [[f"<b>{text.replace(' ', '<br>')}</b>" for text in HEAD], *rows],
}
DAMAGE = {
    "a column shifted down": lambda rows: [HEAD, *([*row[:2], rows[at - 1][2], row[3]] for at, row in enumerate(rows))],
    "two columns swapped": lambda rows: [HEAD, *([row[0], row[2], row[1], row[3]] for row in rows)],
    "headings shifted": lambda rows: [[*HEAD[1:], ""], *rows],
    "labels shifted": lambda rows: [HEAD, *([rows[at - 1][0], *row[1:]] for at, row in enumerate(rows))],
    "two columns merged": lambda rows: [[row[0], f"{row[1]} {row[2]}", row[3]] for row in [HEAD, *rows]],
    "half of the rows lost": lambda rows: [HEAD, *rows[:3]],
}


@pytest.mark.parametrize("head", ["th", "td"])
@pytest.mark.parametrize("change", HARMLESS.values(), ids=HARMLESS)
def test_harmless_differences_pass(change, head):
    assert share_passed(html([HEAD, *body(0)], head), html(change(body(0)))) == 1


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("change", DAMAGE.values(), ids=DAMAGE)
def test_damage_fails(change, seed):
    assert share_passed(html([HEAD, *body(seed)]), html(change(body(seed)))) <= 0.75


def test_a_head_of_two_rows_may_be_joined_or_lose_its_spans():
    rows = "".join(f"<tr><td>{'<td>'.join(row[:3])}" for row in body(0))
    answer = f"<table><tr><td rowspan=2>Port<td colspan=2>Spring<tr><td>High<td>Low{rows}</table>"
    for head in ("<td>Port<td>Spring High<td>Spring Low", "<td>Port<td>Spring<td><tr><td><td>High<td>Low"):
        assert share_passed(answer, f"<table><tr>{head}{rows}</table>") == 1


def test_a_subscript_may_be_typed():
    answer = html([["Load", "Mass"], *([f"m_{port}", mass] for port, mass, *_ in body(0))])
    assert share_passed(answer, answer.replace("m_", "m<sub>")) == 1


def test_a_first_row_of_numbers_is_no_head():
    rows = body(0)
    assert share_passed(html(rows, "td"), html([["Leith", "1", "2", "3"], *rows[1:]])) < 0.85
