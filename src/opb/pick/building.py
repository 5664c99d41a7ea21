"""Build a dataset as the user asked for it."""

from dataclasses import dataclass
from pathlib import Path

from opb.builder import ocr_agreement
from opb.builder.builder import Built, build, usual_sources
from opb.builder.source import Source
from opb.errors import OpbError
from opb.systems.local.tesseract import language_folder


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
    sources = usual_sources(recipe.languages if recipe.ocr else None, teacher)
    return build(source, out, sources, sample=recipe.pages, scans=recipe.scans, layout=recipe.layout)
