"""A page gets the same verdicts in every dialect and by every path, and a wrong reading fails in each."""

import json
import random
import re

import pytest
from models.engine import completion
from unit_tests.helpers import parsed, written

import opb
from opb.runs.predictions import read_prediction

WORDS = ["harbour", "pilot", "tonnage", "berth", "winter", "cargo", "anchor", "lantern", "ferry", "ballast", "quay"]


def made_up(seed):
    chance = random.Random(seed)
    words = chance.sample(WORDS, len(WORDS))
    numbers = [f"{chance.choice(['', '-'])}{whole}.{chance.randrange(10)}" for whole in chance.sample(range(10, 99), 5)]
    rows = [words[:3], [words[3], *numbers[:2]], [words[4], *numbers[2:4]]]
    return {"title": " ".join(words[5:7]), "before": " ".join(words[7:]), "amount": numbers[4], "rows": rows}


def gold_of(page):
    head, *rows = page["rows"]
    cells = [
        written("table_cell", cell=row[at], top_heading=head[at], left_heading=row[0]) for row in rows for at in (1, 2)
    ]
    sentence = written("present", content={"text": f"{page['before']} {page['amount']} kN", "max_diffs": 1})
    return parsed(sentence, written("order", before=page["title"], after=page["before"]), *cells)


def pipes(rows, rule="|--|--|--|\n"):
    head, *body = ("| " + " | ".join(row) + " |\n" for row in rows)
    return head + rule + "".join(body)


def html_table(rows):
    return "<table>" + "".join("<tr><td>" + "</td><td>".join(row) + "</td></tr>" for row in rows) + "</table>"


TABLES = [
    pipes,
    lambda rows: pipes(rows, ""),
    lambda rows: pipes([[f"**{cell}**" for cell in row] for row in rows]),
    lambda rows: pipes([rows[0], *([row[0], *(f"${cell}$" for cell in row[1:])] for row in rows[1:])]),
    lambda rows: "<center>Table</center>\n" + pipes(rows),
    lambda rows: f"```html\n{html_table(rows)}\n```",
    html_table,
    lambda rows: "".join("<fcel>" + "<fcel>".join(row) + "<nl>" for row in rows),
    lambda rows: r"\begin{tabular}{lrr}\hline " + "".join(" & ".join(row) + r" \\ " for row in rows) + r"\end{tabular}",
]
QUANTITIES = ["{} kN", r"${} \mathrm{{~kN}}$", r"\({}\,\text{{kN}}\)", "**{}** kN", "${}$kN"]


def deepseek(blocks):
    return "".join(f"<|ref|>{label}<|/ref|><|det|>[[10, 10, 900, 90]]<|/det|>\n{text}\n\n" for label, text in blocks)


def plain(blocks):
    return "\n\n".join(text for _, text in blocks)


REPLIES = [
    plain,
    deepseek,
    lambda blocks: f"<think>\nIt may say 11.5 or 12.5.\n</think>\n{plain(blocks)}",
    lambda blocks: f"Here is the transcription:\n\n````markdown\n{plain(blocks)}\n````\n\nLet me know if it helps.",
    lambda blocks: json.dumps([{"bbox": [9, 9, 90, 90], "category": label, "text": text} for label, text in blocks]),
    lambda blocks: plain(blocks).replace("\n", "\r\n") + "\r\n\r\n" + "and on " * 900,
]


def spelt(page, seed):
    chance = random.Random(seed)
    sentence = f"{page['before']} {chance.choice(QUANTITIES).format(page['amount'])}."
    blocks = [("title", f"# {page['title']}"), ("text", sentence), ("table", chance.choice(TABLES)(page["rows"]))]
    return chance.choice(REPLIES)(blocks)


def results(outputs, page):
    return [verdict.result for verdict in opb.score(outputs, gold_of(page))]


def test_a_page_passes_in_every_dialect():
    for seed in range(150):
        page = made_up(seed)
        assert set(results({"markdown": spelt(page, seed)}, page)) == {"pass"}, spelt(page, seed)


def test_a_changed_digit_sign_or_cell_is_caught_in_every_dialect():
    def other_digit(number):
        return number[:-1] + str((int(number[-1]) + 1) % 10)

    def other_sign(number):
        return number[1:] if number[0] == "-" else "-" + number

    for seed in range(150):
        page, wrong = made_up(seed), made_up(seed)
        row, change = wrong["rows"][1 + seed % 2], (other_digit, other_sign)[seed // 5 % 2]
        if seed % 5 < 2:
            wrong["amount"] = change(wrong["amount"])
        elif seed % 5 < 4:
            row[1] = change(row[1])
        else:
            row[1], row[2] = row[2], row[1]
        failures = results({"markdown": spelt(wrong, seed)}, page).count("fail")
        assert failures == (2 if seed % 5 == 4 else 1), spelt(wrong, seed)


def test_a_text_gets_the_same_verdicts_by_every_path(tmp_path):
    systems = {"html": opb.system("gemini"), "page": opb.system("nanonets-ocr2-3b")}
    for seed in range(40):
        page, wrong = made_up(seed), made_up(seed) | {"amount": "1"}
        text = spelt(wrong, seed)
        (tmp_path / "page.md").write_bytes(text.encode())
        paths = [{"markdown": text}, read_prediction(tmp_path / "page.md")]
        for request, system in systems.items():
            reply = completion(text) | {"image_size": [100, 100], "turn": 0, "tokens": None, "revision": "r"}
            reading = system.read(reply, request)
            paths.append({"html": reading.html, "markdown": reading.markdown})
        assert [results(outputs, page) for outputs in paths] == [["fail"] + ["pass"] * 5] * 4, text


def test_any_mix_of_markup_gets_verdicts_with_places_inside_it():
    pieces = re.findall(
        r"<[^<>]*>|\\[a-z]+|\w+|[\s\S]", "".join(spelt(made_up(seed), seed)[:600] for seed in range(12))
    )
    pieces += ["<ucel>", "<lcel>", r"\multirow{2}{*}{", "![", "](", "~~", "_", "²", "\ud800", "\n1. ", "<loc_3>", "x^2"]
    chance, tests = random.Random(0), gold_of(made_up(0)) + parsed(written("present", content={"latex": "x^2=1"}))
    for _ in range(300):
        start = chance.randrange(len(pieces))
        text = "".join(chance.choice([piece, piece, chance.choice(pieces)]) for piece in pieces[start : start + 80])
        for verdict in opb.score({"markdown": text}, tests):
            assert verdict.place is None or 0 <= verdict.place.start < verdict.place.end, text


@pytest.mark.parametrize(
    ("markdown", "test", "marked"),
    [
        ("From 2,500 to **5000** or 600", written("present", content={"number": "500"}), "2,500"),
        ("The **harbour** fees\nrose in May.", written("present", content="the harbour dues"), "The **harbour** fees"),
        ("| a | Rye |\n|-|-|\n| Rye | 31 |", written("table_cell", cell="31", top_heading="Oats"), "Rye"),
        ("Tide Page 9 tide", written("absent", content="page 9"), "Page 9"),
        ("So $a=1$ and $b_2=c+4$.", written("present", content={"latex": "b_2=c+3"}), "$b_2=c+4$"),
        ("## One\n## Two", written("heading_levels", headings=["One", "Two"], depths={"value": [0, 1]}), "Two"),
    ],
)
def test_a_failure_gives_its_place_in_what_was_written(markdown, test, marked):
    [verdict] = opb.score({"markdown": markdown}, parsed(test))
    found = markdown[verdict.place.start : verdict.place.end]
    assert (verdict.place.output, found) == ("markdown", marked)


def test_an_equation_is_given_with_its_differences_marked():
    [verdict] = opb.score(
        {"markdown": r"$E[X] \le 4$"}, parsed(written("present", content={"latex": r"\mathbb{E}[X]\leq 3"}))
    )
    assert verdict.why.endswith('it has "E" for "𝔼", has "4" for "3"')
    assert verdict.equations.wanted == r"\mathbb{{\differs{E}}}[X]\leq {\differs{3}}"
    assert verdict.equations.found == r"{\differs{E}}[X] \le {\differs{4}}"
