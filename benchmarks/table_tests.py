"""How many pages get table tests from their PDF alone, and do those tests rank parsers as published ones do?

    python benchmarks/table_tests.py BENCH [--strong PARSER...] [--half unseen] [--look FOLDER]

BENCH is in olmOCR-bench's layout: `.jsonl` files, `pdfs/`, and a folder of `<name>_pg1_repeat1.md` files for each
parser. Its pages with a published table test are used, but for blank stand-ins. `--look` writes 100 random tests,
each drawn on its page, to be judged by eye.
"""

import argparse
import random
from pathlib import Path

from built_pages import add_half, derived_tests, in_half, of_type
from PIL import Image, ImageDraw, ImageFont
from scipy.stats import spearmanr

from opb import fonts, pages
from opb.dataset.sources import open_dataset
from opb.unit_tests.derive.places import around
from opb.unit_tests.gold import describe, places
from opb.unit_tests.score import score

STAND_IN_BYTES = 2000


def output(parser, pdf, bench):
    path = parser / pdf.relative_to(bench / "pdfs").with_name(f"{pdf.stem}_pg1_repeat1.md")
    return path.read_text(encoding="utf-8") if path.exists() else ""


def passes(markdown, tests):
    return [verdict.result == "pass" for verdict in score({"markdown": markdown}, tests)]


def is_lost(markdown):
    """An output made from a page that was drawn without its fonts, or none."""
    return not markdown.strip() or markdown.count("□") > 20


def print_ranking(title, outputs, published, derived, pdfs):
    def share(tests, parser):
        verdicts = [passed for pdf in pdfs for passed in passes(outputs[parser][pdf], tests[pdf])]
        return sum(verdicts) / len(verdicts)

    shares = {parser: (share(published, parser), share(derived, parser)) for parser in outputs}
    print(f"\n{title}, {len(pdfs)} pages: Spearman {spearmanr(*zip(*shares.values(), strict=True)).statistic:.2f}")
    for parser, (by_published, by_derived) in sorted(shares.items(), key=lambda item: -item[1][0]):
        print(f"  {parser:16} published {by_published:6.1%}  derived {by_derived:6.1%}")


def draw(pdf, test):
    page = pages.render(pdf, long_edge=1500)
    boxes = [[edge * size for edge, size in zip(box, page.size * 2, strict=True)] for box in places(test)]
    for number, (left, top, right, bottom) in enumerate(boxes):
        ImageDraw.Draw(page).rectangle((left - 3, top - 3, right + 3, bottom + 3), outline="blue" if number else "red")
    left, top, right, bottom = around(boxes)
    part = page.crop(
        (max(0, left - 220), max(0, top - 50), min(page.width, right + 220), min(page.height, bottom + 50))
    )
    part.thumbnail((780, 280), Image.Resampling.LANCZOS)
    card = Image.new("RGB", (790, 315), "#ddd")
    card.paste(part, (0, 30))
    text = describe(test).removeprefix("has a table cell ")
    ImageDraw.Draw(card).text(
        (0, 0), f"{text[:105]}\n{text[105:]}", "black", ImageFont.truetype(fonts.STAND_IN, 13), spacing=0
    )
    return card


def write_sample(derived, folder):
    folder.mkdir(parents=True, exist_ok=True)
    sample = random.Random(0).sample([(pdf, test) for pdf, tests in derived.items() for test in tests], 100)
    for start in range(0, 100, 8):
        sheet = Image.new("RGB", (1600, 1280))
        for at, (pdf, test) in enumerate(sample[start : start + 8]):
            sheet.paste(draw(pdf, test), (at % 2 * 800, at // 2 * 320))
        sheet.save(folder / f"{start // 8:02}.png")
    (folder / "tests.txt").write_text("".join(f"{pdf.stem}: {describe(test)}\n" for pdf, test in sample), "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bench", type=Path)
    parser.add_argument("--strong", nargs="+", default=[], metavar="PARSER")
    parser.add_argument("--look", type=Path, metavar="FOLDER")
    add_half(parser)
    args = parser.parse_args()
    bench = args.bench.resolve()
    dataset = open_dataset(str(bench))
    published = {
        pdf: tests
        for row in dataset.rows
        if in_half(pdf := dataset.page_file(row), args.half) and pdf.stat().st_size > STAND_IN_BYTES
        if (tests := of_type(dataset.tests(row), "table_cell"))
    }
    everything = derived_tests(list(published))
    derived = {pdf: of_type(tests, "table_cell") for pdf, tests in everything.items()}
    counts = [len(tests) for tests in derived.values()]
    legible = sum(len(of_type(tests, "present")) > 0 or bool(derived[pdf]) for pdf, tests in everything.items())
    print(f"{len(counts)} pages with a table, {legible} with a text layer that gives tests")
    for least in (1, 3):
        reached = sum(count >= least for count in counts)
        print(f"  with {least} or more table tests: {reached} ({reached / len(counts):.1%})")
    headed = sum(bool(test.check.headings) for tests in derived.values() for test in tests)
    print(f"  {sum(counts)} tests, {headed} with a heading")
    if args.look:
        write_sample(derived, args.look)

    folders = sorted({path.parents[1] for path in bench.glob("*/*/*_pg1_repeat1.md")})
    outputs = {folder.name: {pdf: output(folder, pdf, bench) for pdf in published} for folder in folders}
    if args.strong:
        by_test = [
            any(verdicts)
            for pdf, tests in derived.items()
            for verdicts in zip(*(passes(outputs[name][pdf], tests) for name in args.strong), strict=True)
        ]
        print(f"  passed by one of {', '.join(args.strong)}: {sum(by_test)} ({sum(by_test) / len(by_test):.1%})")
        sound = [pdf for pdf in published if not any(is_lost(outputs[name][pdf]) for name in args.strong)]
        print_ranking("Where each strong parser has an output", outputs, published, derived, sound)
        print_ranking("All", outputs, published, derived, list(published))


if __name__ == "__main__":
    main()
