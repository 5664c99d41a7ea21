"""Are the table tests that opb derives from a PDF true? Random tables are printed, so their cells are known.

    python benchmarks/made_tables.py {chromium,typst} [--pages 120] [--seed 0] [--keep FOLDER]

Every fourth page has no table, but columns of prose and lists. A test is right if it passes on the table's own HTML.
It is sharp if it fails once each column of the table's body is shuffled.
"""

import argparse
import json
import random
import subprocess
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from html import escape
from pathlib import Path

from opb.builder import text_layer
from opb.builder.builder import build
from opb.unit_tests.gold import read_tests
from opb.unit_tests.score import score

WORDS = """account action annual approval area asset balance basis board budget cable capital carrier change charge
client contract control cost credit delivery demand design device district energy engine equipment estimate export
factor field finance freight fuel grant group harbour income index journey labour lease level licence limit market
measure meeting method network notice office order output period permit plant policy power price process project
quality rate record region repair report reserve result review route safety sample season service signal station
storage supply survey system tariff terminal traffic transfer valve vessel volume water yield""".split()  # noqa: SIM905
LINKS = ["of", "the", "and", "for", "in", "with", "to", "is", "on"]
RULES = ["grid", "open sides", "rows", "head only", "columns", "stripes", "none"]
CONTENTS = ["numbers", "mixed", "words", "sentences"]


def phrase(pick, low, high):
    count = pick.randint(low, high)
    linked = [pick.choice(LINKS if 0 < at < count - 1 and pick.random() < 0.35 else WORDS) for at in range(count)]
    return " ".join(linked).capitalize()


def prose(pick):
    return " ".join(phrase(pick, 8, 22) + "." for _ in range(pick.randint(2, 4)))


@dataclass
class Sheet:
    rules: str
    content: str
    rows: list[list[str]]  # the first is the head; none on a page of prose
    aligns: list[str]
    before: str
    after: list[str]
    columns: int
    size: float
    padding: float
    bold_head: bool
    centred_rows: bool
    justified: bool

    def html(self, rows=None):
        cells = (
            "".join(f"<td align={align}>{escape(text)}</td>" for text, align in zip(row, self.aligns, strict=True))
            for row in rows or self.rows
        )
        return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"


def column(pick, kind, height):
    if kind == "number":
        form, top = pick.choice(["{:,.0f}", "{:.2f}", "{:.1f}%", "${:,.0f}", "({:,.0f})"]), pick.choice([90, 9000, 9e5])
        cells = [
            form.format(pick.uniform(1, top)) if pick.random() > 0.07 else pick.choice(["", "–"]) for _ in range(height)
        ]
    else:
        cells = [phrase(pick, *{"label": (1, 4), "word": (1, 2), "sentence": (3, 14)}[kind]) for _ in range(height)]
    return [phrase(pick, 1, 2), *cells]


def sheet(pick, has_table):
    content, columns = pick.choice(CONTENTS), pick.choice([1, 1, 2] if has_table else [1, 2, 2, 3])
    more = pick.randint(1, 2 if columns > 1 else 4)
    kinds = {
        "numbers": ["label", *["number"] * more],
        "mixed": ["word", "word", *["number"] * (1 if columns > 1 else more)],
        "words": ["word"] * (more + 1),
        "sentences": ["word", *["word"] * (more > 2), "sentence", *["sentence"] * (more == 2 and columns == 1)],
    }[content]
    height, align = pick.randint(3, 7 if content == "sentences" else 12), pick.choice(["right", "right", "center"])
    rows = [list(row) for row in zip(*(column(pick, kind, height) for kind in kinds), strict=True)]
    return Sheet(
        rules=pick.choice(RULES),
        content=content,
        rows=rows if has_table else [],
        aligns=[align if kind == "number" else "left" for kind in kinds],
        before=prose(pick),
        after=[prose(pick) for _ in range(2 * columns + 2 * (not has_table) - 1)],
        columns=columns,
        size=pick.choice([8, 9, 10]),
        padding=pick.choice([0.1, 0.25, 0.5]),
        bold_head=pick.random() < 0.75,
        centred_rows=pick.random() < 0.3,
        justified=pick.random() < 0.5,
    )


def print_with_chromium(sheets, pdf, pick):
    line = "0.6pt solid #444"
    styles = {
        "grid": f"td {{border: {line}}}",
        "open sides": f"td {{border: {line}}} td:first-child {{border-left: 0}} td:last-child {{border-right: 0}}",
        "rows": "td {border-bottom: 0.5pt solid #bbb}",
        "head only": f"table, tr:first-child {{border-top: {line}; border-bottom: {line}}}",
        "columns": f"table, tr:first-child {{border: {line}}} td {{border-left: {line}}}",
        "stripes": "tr:nth-child(odd) {background: #e4e8f0}",
        "none": "",
    }
    html = (
        "<meta charset=utf-8><style>@page {size: A4; margin: 2cm} table {border-collapse: collapse; margin: 1.5em 0; "
    )
    html += (
        "font-size: inherit; break-inside: avoid} section {height: 25cm; overflow: hidden; break-after: page}</style>"
    )
    for number, one in enumerate(sheets):
        font = pick.choice(["Liberation Serif", "Liberation Sans", "DejaVu Sans", "DejaVu Serif"])
        items = "".join(f"<li>{phrase(pick, 2, 14)}" for _ in range(5))
        html += f"""<style>#p{number} {{font: {one.size}pt/1.25 '{font}'; {styles[one.rules]}
            div {{columns: {one.columns}; column-gap: 2em}} p {{text-align: {"justify" if one.justified else "left"}}}
            table {{width: {pick.choice(["auto", "100%"])}}} tr:first-child {{font-weight: {400 + 300 * one.bold_head}}}
            td {{padding: {one.padding}em 0.6em; vertical-align: {"middle" if one.centred_rows else "top"}}}}}</style>
            <section id=p{number}><div><p>{one.before}</p>{one.html() if one.rows else f"<ol>{items}</ol>"}
            {"".join(f"<p>{text}</p>" for text in one.after)}<ul>{items}</ul></div></section>"""
    (source := pdf.with_name("pages.htm").absolute()).write_text(html, encoding="utf-8")
    quiet = ["--disable-background-networking", "--disable-component-update", "--no-pdf-header-footer"]
    command = ["chromium", "--headless", "--no-sandbox", *quiet, f"--print-to-pdf={pdf}", source.as_uri()]
    subprocess.run(command, check=True, capture_output=True)
    source.unlink()


def print_with_typst(sheets, pdf, pick):
    import typst

    source = ""
    for one in sheets:
        stroke = {
            "grid": "0.5pt",
            "open sides": "(x, y) => (y: 0.5pt, left: if x > 0 {0.5pt})",
            "rows": "(y: 0.4pt + gray)",
            "head only": f"(x, y) => (top: if y < 2 {{0.6pt}}, bottom: if y == {len(one.rows) - 1} {{0.6pt}})",
            "columns": f"(x, y) => (x: 0.5pt, top: if y < 2 {{0.5pt}}, bottom: if y == {len(one.rows) - 1} {{0.5pt}})",
        }.get(one.rules, "none")
        fill = "(x, y) => if calc.even(y) {luma(230)}" if one.rules == "stripes" else "none"
        cells = [json.dumps(text, ensure_ascii=False) for row in one.rows for text in row]
        cells = [f"strong({cell})" if one.bold_head and at < len(one.aligns) else cell for at, cell in enumerate(cells)]
        aligns = ", ".join(f"{align} + {'horizon' if one.centred_rows else 'top'}" for align in one.aligns)
        table = f"""#block(above: 2em, below: 2em, {{set par(justify: false)
            table(columns: {len(one.aligns)}, fill: {fill},
            stroke: {stroke}, align: ({aligns}), inset: (x: 0.6em, y: {one.padding + 0.3}em), {", ".join(cells)})}})"""
        items = "\n".join(f"+ {phrase(pick, 2, 14)}" for _ in range(5))
        font = pick.choice(["Libertinus Serif", "New Computer Modern"])
        body = "\n\n".join([one.before, table if one.rows else items, *one.after, items.replace("+", "-")])
        source += f"""#page(margin: 2cm)[#set text({one.size}pt, font: "{font}")
            #set par(justify: {str(one.justified).lower()})
            #block(height: {100 if one.columns == 1 else 45}%, clip: true, columns({one.columns})[\n{body}\n])]\n"""
    pdf.write_bytes(typst.compile(source.encode()))


def shuffled(rows, pick):
    columns = [pick.sample(cells, len(cells)) for cells in zip(*rows[1:], strict=True)]
    return [rows[0], *zip(*columns, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("maker", choices=["chromium", "typst"])
    parser.add_argument("--pages", type=int, default=120)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the PDF and the dataset")
    args = parser.parse_args()
    pick = random.Random(args.seed)
    sheets = [sheet(pick, has_table=number % 4 > 0) for number in range(args.pages)]
    counts = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        (folder / "source").mkdir(parents=True, exist_ok=True)
        {"chromium": print_with_chromium, "typst": print_with_typst}[args.maker](sheets, folder / "source/t.pdf", pick)
        built = build(folder / "source", folder / "dataset", sources=[text_layer.read])
        for one, row in zip(sheets, built.rows, strict=True):
            tests = [test for test in read_tests(folder / "dataset" / row.gt_path) if test.test_type == "table_cell"]
            verdicts = score({"html": one.html()}, tests)
            damaged = score({"html": one.html(shuffled(one.rows, pick))}, tests) if one.rows else []
            for verdict in (verdict for verdict in verdicts if verdict.result != "pass"):
                print(f"wrong: {row.page_id} ({one.rules}, {one.content if one.rows else 'prose'}): {verdict.why}")
            for kind in (f"rules: {one.rules}", f"cells: {one.content}", "all tables") if one.rows else ("prose",):
                counts[kind].update(pages=1, tested=bool(tests), tests=len(tests))
                counts[kind].update(right=sum(verdict.result == "pass" for verdict in verdicts))
                counts[kind].update(sharp=sum(verdict.result != "pass" for verdict in damaged))
    print("| pages | number | with table tests | tests | right | sharp |\n|---|---:|---:|---:|---:|---:|")
    for kind, count in sorted(counts.items()):
        print(
            f"| {kind} | "
            + " | ".join(str(count[name]) for name in ("pages", "tested", "tests", "right", "sharp"))
            + " |"
        )


if __name__ == "__main__":
    main()
