"""Write awkward outputs and tests in olmOCR-bench's layout, for benchmarks/olmocr_agreement.py.

    python benchmarks/olmocr_cases.py OUT --pages 300 --equations 40 --seed 1

Tables have spans, stray and missing tags and entities; text has near matches, overlaps and unpaired emphasis.
"""

import argparse
import json
import random
from pathlib import Path

import pypdfium2

WORDS = ["Total", "total", "net", "2023", "2024", "12.5", "-7", "−7", "R&D", "a_b", "x*y", "Q1", "Q2", "fee", "fees"]
WORDS += ["Zürich", "Zu\u0308rich", "売上", "it’s", "it's", "µm", "…", "....", "Port", "İx", "ß", "9"]
MARKUP = ["*", "**", "***", "_", "__", "<b>", "</b>", "<i>", "</i>", "<br>", "<br/>", "<br />", "<BR>", "\n", "\t"]
MARKUP += ["\u00a0", "\u200b", "\u2028", "\x0c", "  ", "\r\n", "****", "|", "`", "![a b](c.png)"]
IN_CELLS = ["&amp;", "&nbsp;", "&lt;", "&#65;", "&#150;", "&foo;", "&copy", "<br>", "<sup>", "</sup>", "<p>", "</p>"]
IN_CELLS += ["<!-- c -->", "<b>", "</b>", "**", " < ", "\n", "<img src=a>", "</br>", "<style>a</style>", "<span/>"]
ATOMS = ["x", "y", "n", "2", "1", r"\alpha", r"\mathbf{x}", r"\hat{x}", r"\log x", r"\sin y", "+", "=", r"\le", r"\ne"]
SHAPES = [
    r"\frac{@}{@}",
    r"{@}^{@}",
    r"{@}_{@}",
    r"x_{@}^{@}",
    r"\sqrt{@}",
    r"\left(@\right)",
    r"\sum_{@}^{@} @",
    "@ @",
]
SHAPES += [r"\begin{pmatrix}@&@\\@&@\end{pmatrix}", r"\int_{@}^{@} @", r"\overline{@}", r"\max_{@} @", "@ + @ = @"]
RESPELLINGS = [
    (r"\frac", r"\dfrac"),
    (r"\frac", r"\tfrac"),
    (r"\left(", "("),
    (r"\right)", ")"),
    ("_", "^"),
    ("+", "-"),
]
RESPELLINGS += [(r"\mathbf", r"\mathrm"), ("=", r"\,=\quad "), (r"\sum", r"\sum\nolimits"), (r"\log", r"\text{log}")]
RESPELLINGS += [("pmatrix", "bmatrix"), (r"\int", r"\int\limits"), (r"\overline", r"\bar"), ("x", "{x}"), ("2", "22")]
DELIMITERS = [
    "$@$",
    "$$@$$",
    r"\(@\)",
    r"\[@\]",
    "$$\n@\n$$",
    r"$\(@\)$",
    "$$@$",
    "$5 and $@$",
    r"\(\)\(@\)",
    "$$$@$$$",
]
RELATIONS = ["up", "down", "left", "right", "top_heading", "left_heading"]


def misread(draw: random.Random, text: str) -> str:
    for _ in range(draw.choice([0, 0, 1, 1, 2, 3])):
        at = draw.randrange(len(text) + 1)
        text = text[:at] + draw.choice(["", "e", "0", " "]) + text[at + draw.randrange(2) :]
    return text


def text_page(draw: random.Random) -> tuple[str, list[dict]]:
    pieces = draw.choices(WORDS + MARKUP[: draw.choice([0, 5, 99])], k=draw.choice([0, 2, 10, 60, 300]))
    page = " ".join(pieces) + draw.choice(["", "", draw.choice(WORDS + MARKUP) * draw.randint(28, 33)])
    page += draw.choice(["", "", "", "\n", " "])

    def passage() -> str:
        start = draw.randrange(len(pieces) + 1)
        return "".join(filter(None, [misread(draw, " ".join(pieces[start : start + draw.choice([1, 2, 4, 16])]))]))

    tests: list[dict] = []
    for _ in range(10):
        text, before, after = (
            text if len(text.strip("*_<>/bir \n\t")) > 1 else "fees" for text in (passage() for _ in "abc")
        )
        window = {name: draw.choice([None, None, None, 0, 12, 80]) for name in ("first_n", "last_n")}
        common = {"text": text, "max_diffs": draw.choice([0, 1, 2, 5]), "case_sensitive": draw.random() < 0.5}
        tests.append({"type": draw.choice(["present", "absent"]), **common, **window})
        shortest = min(
            sum(map(str.isalnum, text.replace("br", "").replace("b>", "").replace("i>", "")))
            for text in (before, after)
        )
        tests.append(
            {"type": "order", "before": before, "after": after, "max_diffs": min(shortest // 3, draw.randrange(4))}
        )
    if draw.random() < 0.5:
        limit = {
            "max_length": draw.choice([None, None, 0, 10, 40]),
            "max_length_skips_image_alt_tags": draw.random() < 0.5,
        }
        repeats = {"max_repeats": draw.choice([30, 30, 2]), "check_disallowed_characters": draw.random() < 0.5}
        tests.append({"type": "baseline", **limit, **repeats})
    return page, [
        test
        for test in tests
        if all(test.get(key, "a").strip("*_ \u00a0\u2028\x0c\r\n\t") for key in ("text", "before", "after"))
    ]


def html_table(draw: random.Random, words: list[str], mess: float, depth: int = 0) -> str:
    def unless_lost(tag: str) -> str:
        return "" if draw.random() < mess / 3 else tag

    def cell(heading_share: float) -> str:
        tag = "th" if draw.random() < heading_share else "td"
        sizes = ["2", "2", "3", "1"] + (["0", " 2"] if draw.random() < mess else [])
        spans = "".join(f' {name}="{draw.choice(sizes)}"' for name in ("rowspan", "colspan") if draw.random() < 0.18)
        text = draw.choice([*words, ""]) + (
            draw.choice(IN_CELLS) + draw.choice(["", "x"]) if draw.random() < mess else ""
        )
        inner = html_table(draw, words, mess, 1) if not depth and draw.random() < mess / 8 else ""
        return f"<{tag}{spans}>{text}{inner}{unless_lost(f'</{tag}>')}"

    heading_rows, share = draw.randrange(3), draw.choice([0, 0, 0.15])
    rows = [
        "<tr>" + "".join(cell(0.8 if row < heading_rows else share) for _ in range(draw.choice([0, 2, 3, 3, 4, 4, 4])))
        for row in range(draw.randint(1, 6))
    ]
    rows = [row + unless_lost("</tr>") for row in rows]
    for _ in range(draw.choice([0, 0, 1, 1, 1, 2])):
        at = draw.choice([0, 0, draw.randrange(len(rows))])
        rows[at] = f"<thead>{rows[at]}{unless_lost('</thead>')}"
    return "<table>" + draw.choice(["", "\n"]).join(rows) + unless_lost("</table>")


def pipe_table(draw: random.Random, words: list[str], mess: float) -> str:
    lines = []
    for _ in range(draw.randint(1, 5)):
        edge = draw.choice(["|", "|", " | ", ""]) if mess else "|"
        cells = draw.choices(
            [*words, "", "-"] + ([r"a\|b", "**net**", "a<br>b"] if mess else []), k=draw.choice([1, 3, 3, 3, 4])
        )
        lines.append(edge + " | ".join(cells) + edge)
    for _ in range(draw.choice([0, 1, 1, 2])):
        lines.insert(
            draw.choice([1, 1, 1, 0, len(lines)]), draw.choice(["|---|:-:|", "--- | ---", "|", "|\t-|", "", "|=|"])
        )
    return "\n".join(lines)


def table_page(draw: random.Random) -> tuple[str, list[dict]]:
    words, mess = draw.sample(WORDS, draw.choice([4, 8])), draw.choice([0, 0, 0.1, 0.3])
    tables = [
        draw.choice([html_table, html_table, pipe_table])(draw, words, mess) for _ in range(draw.choice([1, 1, 2]))
    ]
    tests = []
    for _ in range(40):
        cell = draw.choice(words) + (draw.choice(["", "", "&", "x", "&x", " x", "Ax", "&foo", "©"]) if mess else "")
        related = {name: draw.choice(words) for name in draw.sample(RELATIONS, draw.choice([0, 1, 1, 1, 1, 2]))}
        flags = {"max_diffs": draw.choice([0, 0, 1, 3]), "ignore_markdown_tables": draw.random() < 0.1}
        tests.append({"type": "table", "cell": cell, **related, **flags})
    return draw.choice(["\n", "\n\n"]).join(tables), tests


def math_page(draw: random.Random) -> tuple[str, list[dict]]:
    def formula(depth: int) -> str:
        first, *rest = (draw.choice(SHAPES) if depth else "@").split("@")
        return first + "".join(
            (formula(draw.randrange(depth)) if depth else draw.choice(ATOMS)) + f" {text}" for text in rest
        )

    written = math = formula(3)
    for old, new in draw.sample(RESPELLINGS, 5):
        written = written.replace(old, new)
    written = draw.choice(["@", "@", "@.", r"@ \tag{1}", "z = @", r"\begin{aligned}a&=b\\&@\end{aligned}"]).replace(
        "@", written
    )
    page = "So " + draw.choice(DELIMITERS[: draw.choice([5, 99])]).replace("@", written)
    return page, [{"type": "math", "math": math, "ignore_dollar_delimited": ignore} for ignore in (False, True)]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("out", type=Path)
    arguments.add_argument("--pages", type=int, default=300, help="of text, and as many of tables")
    arguments.add_argument(
        "--equations", type=int, default=40, help="pages; the official scorer takes seconds for each"
    )
    arguments.add_argument("--seed", type=int, default=1)
    args = arguments.parse_args()

    draw, blank = random.Random(args.seed), pypdfium2.PdfDocument.new()
    blank.new_page(100, 100)
    for group, make, count in [
        ("text", text_page, args.pages),
        ("tables", table_page, args.pages),
        ("math", math_page, args.equations),
    ]:
        lines = []
        for folder in ("pdfs", "outputs"):
            (args.out / folder / group).mkdir(parents=True)
        for number in range(count):
            page, tests = make(draw)
            blank.save(args.out / "pdfs" / group / f"{number}.pdf")
            (args.out / "outputs" / group / f"{number}_pg1_repeat1.md").write_bytes(page.encode())
            common = {"pdf": f"{group}/{number}.pdf", "page": 1}
            lines += [common | {"id": f"{group}-{number}-{at}"} | test for at, test in enumerate(tests)]
        if lines:
            (args.out / f"{group}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


if __name__ == "__main__":
    main()
