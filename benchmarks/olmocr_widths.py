"""Measure the widths of the characters that olmOCR-bench's scorer lays out, and rewrite scorers/olmocr/widths.js.

    python benchmarks/olmocr_widths.py

Needs Playwright, Chromium on PATH, and Debian's fonts-liberation and fonts-dejavu-core, with no other fonts.
"""

import json
import shutil
import string
from collections import defaultdict
from pathlib import Path

from playwright.sync_api import sync_playwright

TARGET = Path(__file__).parents[1] / "src/opb/scorers/olmocr/widths.js"
STYLES = {"regular": "normal", "italic": "italic", "bold": "bold", "boldItalic": "italic bold"}
# Latin, accents, Greek, Cyrillic, punctuation and symbols, and the private characters of KaTeX's fonts.
RANGES = [(0x20, 0x7E), (0xA0, 0x17F), (0x237, 0x237), (0x2B0, 0x36F), (0x391, 0x3F6), (0x400, 0x45F)]
RANGES += [(0x2000, 0x2027), (0x2030, 0x2044), (0x20D0, 0x23FF), (0x24C8, 0x24C8), (0x25A0, 0x2AFF), (0xE000, 0xE020)]
CHARACTERS = [chr(code) for first, last in RANGES for code in range(first, last + 1)]
KERNED = string.ascii_letters + string.digits + ".,\u00a0"
MEASURE = """([texts, style]) => {
  const canvas = document.createElement("canvas").getContext("2d");
  canvas.font = `${style} 2048px "Times New Roman"`;
  return texts.map((text) => canvas.measureText(text).width);
}"""


def main() -> None:
    pairs = [first + second for first in KERNED for second in KERNED]
    texts = [*CHARACTERS, *pairs, "\U000f0000"]
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
        measured = {
            name: dict(zip(texts, page.evaluate(MEASURE, [texts, style]), strict=True))
            for name, style in STYLES.items()
        }
    missing = round(measured["regular"][texts[-1]])
    styles = {}
    for name, width in measured.items():
        widths, kerning = defaultdict(str), defaultdict(list)
        for character in CHARACTERS:
            if round(width[character]) != (missing if name == "regular" else round(measured["regular"][character])):
                widths[round(width[character])] += character
        for pair in pairs:
            if change := round(width[pair] - width[pair[0]] - width[pair[1]]):
                kerning[change].append(pair)
        styles[name] = {"widths": widths, "kerning": kerning}
    table = json.dumps({"em": 2048, "missing": missing, "styles": styles}, ensure_ascii=False, separators=(",", ":"))
    TARGET.write_text(
        "// Written by benchmarks/olmocr_widths.py: characters, and kerned pairs, by their width.\n"
        "// A style lists only the characters whose width is not the regular one.\n"
        f"const WIDTHS = {table};\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
