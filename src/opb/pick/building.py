"""Build a dataset as the user asked for it, and show progress."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from opb.builder import ocr_agreement
from opb.builder.builder import Built, build, usual_sources
from opb.builder.source import Source
from opb.errors import OpbError
from opb.systems.local.tesseract import language_folder
from opb.util.progress import SECONDS_BETWEEN_LINES


@dataclass(frozen=True, kw_only=True)
class Recipe:
    pages: int | None = None  # a sample of so many
    scans: bool = False
    layout: bool = True
    ocr: bool = True  # whether OCR engines read the scans, if they are installed
    teacher: str | None = None
    languages: str = "eng"  # Tesseract's

    def __post_init__(self) -> None:
        if self.pages is not None and self.pages < 1:
            raise OpbError(f"--pages must be 1 or more, not {self.pages}")


def build_dataset(source: Path, out: Path, recipe: Recipe, teacher: Source | None = None) -> Built:
    if recipe.languages != Recipe.languages and not ocr_agreement.missing():
        language_folder("--languages", recipe.languages)
    with _progress() as advance:
        sources = usual_sources(recipe.languages if recipe.ocr else None, teacher)
        return build(source, out, advance, sources, sample=recipe.pages, scans=recipe.scans, layout=recipe.layout)


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and now and then a line elsewhere."""
    from rich.console import Console
    from rich.progress import Progress

    printed = time.monotonic()
    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Deriving tests", total=None)

        def advance(done: int, total: int) -> None:
            nonlocal printed
            bar.update(task, completed=done, total=total)
            if bar.disable and time.monotonic() - printed > SECONDS_BETWEEN_LINES:
                print(f"deriving tests: {done}/{total} pages", file=sys.stderr)
                printed = time.monotonic()

        yield advance
