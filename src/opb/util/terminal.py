"""Text and tables for a terminal."""

import math
from collections.abc import Sequence
from typing import Any

import msgspec

MISSING = "-"


def percent(share: float | None, sign: str = "") -> str:
    return MISSING if share is None else f"{100 * share:{sign}.1f}"


def dollars(usd: float) -> str:
    """In cents, or with two digits if it is less than ten of them."""
    return f"{usd:.{2 if usd <= 0 or usd >= 0.1 else 1 - math.floor(math.log10(usd))}f}"


def count_of(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def printable(text: str) -> str:
    """One line, without the control characters by which a parser's text could drive the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def print_table(rows: Sequence[Sequence[str]], left: int | None = 1) -> None:
    """Rows, never wrapped or cut. The first `left` columns are aligned left (None is all), and the others right."""
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(_width(row[i]) for row in rows if i < len(row)) for i in range(len(rows[0]))]
    for row in rows:
        pads = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=False)]
        cells = (row[i] + pad if left is None or i < left else pad + row[i] for i, pad in enumerate(pads))
        print("  ".join(cells).rstrip())


def print_json(value: Any) -> None:
    print(msgspec.json.format(msgspec.json.encode(value)).decode())


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
