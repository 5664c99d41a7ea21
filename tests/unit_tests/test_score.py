import json
import subprocess
import sys

import pytest
from unit_tests.helpers import FORBIDDING, ONE_OF_EACH, parsed, table, verdict, written

from opb.document.text import text_of
from opb.unit_tests.score import score

TEXT_AND_LAYOUT = (written("present", content="a b"), written("layout_absent", kinds={"value": ["table"]}))


def results(outputs, tests=TEXT_AND_LAYOUT, unsupported=(), blank=False):
    return [each.result for each in score(outputs, parsed(*tests, blank=blank), unsupported)]


def test_a_missing_or_malformed_output_fails_only_the_tests_that_read_it():
    assert results({"html": "a b"}) == ["pass", "fail"]
    assert results({"html": 5, "blocks": []}) == ["fail", "pass"]
    for bbox in ([0, 0, 600, 800], [1, 1, 0, 0], [0, 0, float("nan"), 1], None):
        assert results({"html": "a b", "blocks": [{"label": "text", "bbox": bbox}]}) == ["pass", "fail"]


def test_a_blank_page_needs_no_blocks():
    assert results({"html": "a b"}, blank=True) == ["pass", "pass"]


def test_unsupported():
    assert results({"html": "a b"}, unsupported=["blocks"]) == ["pass", "unsupported"]


def test_markdown_is_read_as_html():
    tests = [written("present", content="a b"), written("present", content="a b") | {"output_type": "markdown"}]
    assert results({"markdown": "**a** b"}, tests) == ["pass", "pass"]
    assert results({"markdown": "**a** b", "html": "c"}, tests) == ["fail", "pass"]


@pytest.mark.parametrize(
    ("settings", "found"),
    [({"first_n": 12}, ["top"]), ({"last_n": 12}, ["foot"]), ({"first_n": 12, "last_n": 12}, ["top", "foot"])],
)
def test_only_the_ends_of_a_page_are_searched(settings, found):
    html = "<p>the top line</p><p>a long middle part</p><p>the foot line</p>"
    for test_type, result in (("present", "pass"), ("absent", "fail")):
        tests = {word: written(test_type, settings, content=word) for word in ("top", "middle", "foot")}
        assert [word for word, test in tests.items() if verdict(html, test).result == result] == found


@pytest.mark.parametrize(
    ("html", "test", "why"),
    [
        (
            "at berth 15 now",
            written("present", content="berth 14"),
            'wanted "berth 14", nearest "berth 15": a digit differs',
        ),
        ("export duty", written("present", content="port"), 'nearest "export": it is part of a longer word'),
        ("an internal tide", written("present", content="an inter- nal tile"), 'it has "tide" for "tile"'),
        ("at low wa ter", written("present", content="at low water"), 'it has "wa ter" for "water"'),
        ("", written("present", content="port"), "the output has no text"),
        ("", written("no_invented_text", {"needs_text": True}, content="port"), "the output has no text"),
        ("-", written("no_excess_repeats", {"needs_text": True}, content="port"), "the output has no text"),
        ("$a=b+2$", written("present", content={"latex": "a=b+1"}), 'it has "2" for "1"'),
        ("b a", written("order", before="a", after="b"), '"b" does not come after "a"'),
        (table("ab"), written("table_cell", cell="b", left="c"), 'has "a" to its left; wanted "c"'),
        (table(["Leeth"]), written("table_cell", cell="Leith"), 'wanted the cell "Leith", nearest "Leeth"'),
        ("Name: Bo", written("blank_field", label="Name:"), '"Name:" should be blank, but has "Bo"'),
    ],
)
def test_a_failure_explains_itself(html, test, why):
    assert why in verdict(html, test).why


RUNAWAYS = {
    "1,000,000 characters": " " * 1_000_001,
    "200,000 characters of text": "a" * 200_001,
    "50,000 elements": "<br>" * 50_001,
    "nesting of more than 200": "<div>" * 201,
    "nesting": "<b>a " * 10_000,
    "elements": "".join(f"<p><b id={n}>a</p>" for n in range(190)) + "<p>a" * 9000,
}


@pytest.mark.parametrize("reason", RUNAWAYS)
def test_a_runaway_fails_even_the_tests_that_forbid(reason):
    for found in score({"html": RUNAWAYS[reason]}, parsed(*FORBIDDING[:-1])):
        assert found.result == "fail"
        assert found.why.startswith("runaway output") and reason in found.why


LARGE = {
    "at the limits": "<div>" * 199 + "<br>" * 49_000,
    "rows": "<table>" + "<tr><td>a<td>1" * 16_000 + "</table>",
    "cells": "<table><tr>" + "<td>a" * 8000 + "</table>",
    "spans": "<table>" + "<tr><td colspan=99999>a<td rowspan=99999>1" * 50 + "</table>",
    "equations": "".join(f"$y_{{{n}}}$ " for n in range(16_000)),
    "macros": r"$\def\a{\a\a}\a$ $\edef\a{x}" + r"\edef\a{\a\a}" * 50 + r"\a$ $" + "{" * 4000 + "x" + "}" * 4000 + "$",
    "delimiters": "$ a " * 10_000 + "<p>" + r"\( a \[ a \begin{align}" * 5000,
    "accents": "a" + "\u0301\u0316" * 90_000,
}


@pytest.mark.parametrize("name", LARGE)
def test_what_follows_a_large_output_is_still_found(name):
    found = score({"html": LARGE[name] + "<p>harbour duez, 1250 and $x^2$"}, parsed(*ONE_OF_EACH[:3], ONE_OF_EACH[6]))
    assert [each.result for each in found] == ["pass", "pass", "pass", "fail"]


def test_a_macro_does_not_outlive_its_formula():
    assert verdict(r"$\gdef\alpha{y}$ $\alpha=1$", written("present", content={"latex": "α=1"})).result == "pass"


def test_latex_cannot_write_the_scorers_own_marks():
    assert text_of(r'$a\char"E03F b\char"D800 c$') == "abc"


def test_text_of():
    html = r"<h1>Tides</h1><script>x</script><ul><li>at $\alpha^2$<br>noon</ul><ol start=3><li>Ebb</ol>"
    assert text_of(html) == "Tides\nat α2\nnoon\n3. Ebb"


def test_the_command_prints_verdicts_and_loads_nothing_heavy(tmp_path):
    (tmp_path / "gold.json").write_text(json.dumps({"tests": [{"id": "t"} | written("present", content="$5")]}))
    (tmp_path / "pred.json").write_text(json.dumps({"html": "<p>from $5 to $6</p>"}))
    command = [sys.executable, "-X", "importtime", "-m", "opb", "score", "--pred", "pred.json", "--gold", "gold.json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == [{"id": "t", "result": "pass", "why": ""}]
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "opb.unit_tests.match" in imported
    assert not imported & {"py_mini_racer", "numpy", "pyarrow", "hydra", "dvc", "opb.systems"}
