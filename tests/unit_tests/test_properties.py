"""What holds for every input, tried on seeded random ones."""

import html
import random

from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA
from unit_tests.helpers import FORBIDDING, ONE_OF_EACH, parsed, table, verdict, written

from opb.document.fold import Fold
from opb.errors import OpbError
from opb.unit_tests.score import score

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)

WORDS = [
    "harbour",
    "Dues",
    "a",
    "marée",
    "14",
    "-0.5",
    "3,150",
    "B12",
    "km²",
    "(x)",
    "港口",
    "बंद",
    "&",
    "well-lit",
    "☒",
]
phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=6).map(" ".join)
PIECES = """
    a b 1 . , - * $ $$ \\( \\) \\[ \\] \\frac { } ^ _ ² ₂ [1] [x] < > & &#57344; &#1; \ue000 \u0301 \u0336 \ud800 \0 x^2
    <table> <tr> <td> <th> </table> <b> </b> <sup> </sup> <sub> <s> <ol> <ul> <li> <h1> <h2> <br> <p> <img> <figure>
    <math> </math> <mfrac> <mi> <svg> <thead> <caption> <select> <input> <frameset> <plaintext> <template> <pre>
    \\begin{cases} \\end{cases} \\\\
"""
pieces = st.sampled_from([*PIECES.split(), "<td colspan=2 rowspan=0>", " ", "\n"])
anything = st.lists(pieces | st.text(max_size=3), max_size=25).map("".join)


def passes(output, test):
    return verdict(output, test).result == "pass"


@seeded
@given(phrases, phrases)
def test_gold_written_as_output_passes(one, other):
    first, second = html.escape(one), html.escape(other)
    assert passes(f"<p>so {first} then</p>", written("present", content=one))
    assert passes(f"<p>{first}</p><p>{second}</p>", written("order", before=one, after=other))
    assert passes(table([first, second]), written("table_cell", cell=one, right=other))
    assert passes(f"<h1>{first}</h1>", written("heading_levels", headings=[one], depths={"value": [0]}))
    assert passes(f"<ol><li>{first}<li>{second}</ol>", written("list_markers", items=[one, other]))
    assert passes(f"<b>{first}</b>", written("format", span=one, marks={"value": {"bold": True}}))
    assert passes(first, written("no_invented_text", {"run": 1}, content=one))


def test_an_empty_output_fails_what_asks_and_passes_what_forbids():
    empty = {"html": "", "blocks": []}
    assert {each.result for each in score(empty, parsed(*ONE_OF_EACH))} == {"fail"}
    assert {each.result for each in score(empty, parsed(*FORBIDDING))} == {"pass"}


@seeded
@given(phrases, phrases, st.randoms(use_true_random=False))
def test_respelling_changes_no_verdict(gold, page, chance):
    def respelt(character):
        character = chance.choice([character, character.upper()])
        return chance.choice(["{}", "<span>{}</span>", "<i>{}</i>"]).format(f"&#{ord(character)};")

    tests = parsed(written("present", content=gold), written("repeat", content=gold.split()[0], count={"value": 1}))
    plain, other = (score({"html": text}, tests) for text in (html.escape(page), "".join(map(respelt, page))))
    assert [each.result for each in plain] == [each.result for each in other]


@seeded
@given(st.lists(st.sampled_from("abcd"), min_size=3, max_size=3), st.sampled_from("abcd"))
def test_a_merged_cell_may_be_written_out(labels, wanted):
    top, side, _ = labels
    merged = f"<table><tr><td>x<td colspan=2>{top}<tr><td rowspan=2>{side}<td>1<td>2<tr><td>3<td>4</table>"
    repeated = table(["x", top, top], [side, "1", "2"], [side, "3", "4"])
    once = table(["x", top, ""], [side, "1", "2"], ["", "3", "4"])
    for relation, label in (({"headings": [wanted]}, top), ({"row_groups": [wanted]}, side)):
        test = written("table_cell", cell="4", **relation)
        assert [passes(output, test) for output in (merged, repeated, once)] == [wanted == label] * 3


@seeded
@given(phrases, phrases)
def test_a_larger_budget_never_fails_what_passed(gold, page):
    gold, page = "quayside " + gold, "qayside " + html.escape(page)
    found = [passes(page, written("present", content={"text": gold, "max_diffs": budget})) for budget in range(7)]
    assert found == sorted(found)


@seeded
@given(phrases, phrases, st.integers(0, 2))
def test_a_long_page_is_searched_as_a_short_one_is(gold, page, budget):
    """A long page is searched only around a text's rarest words."""
    test = written("present", content={"text": "quayside " + gold, "max_diffs": budget})
    page, filler = f"<p>quay-<br>side {html.escape(page)}</p>", "<p>zzz zzz zzz zzz zzz zzz zzz zzz</p>" * 15
    assert passes(filler + page + filler, test) == passes(page, test)


@seeded
@given(st.text("aB1,:;()$%-. ", max_size=12))
def test_the_shortcut_for_plain_text_skips_no_rule(text):
    assert Fold().normal(text) == Fold(equiv=(("§", "¶"),)).normal(text)


def test_edits_are_counted_as_rapidfuzz_counts_them():
    chance = random.Random(0)
    for _ in range(1000):
        gold, cell = ("".join(chance.choices("abc", k=chance.randint(4, 7))) for _ in range(2))
        budget = chance.randint(0, 3)
        test = written("table_cell", cell={"text": gold, "max_diffs": budget})
        assert passes(table([cell]), test) == (OSA.distance(gold, cell) <= budget), (gold, cell, budget)


@seeded
@given(anything)
def test_any_output_gets_a_verdict(output):
    for each in score({"html": output, "blocks": output}, parsed(*ONE_OF_EACH, *FORBIDDING)):
        assert (each.result, bool(each.why)) in {("pass", False), ("fail", True)}
        each.why.encode()


@seeded
@given(anything, anything, st.sampled_from(["text", "number", "latex"]))
def test_any_gold_gets_a_verdict_or_a_refusal(gold, output, kind):
    try:
        found = verdict(output, written("present", content={kind: gold}))
    except OpbError as refusal:
        assert "test t0" in str(refusal)
    else:
        assert found.result in ("pass", "fail")
