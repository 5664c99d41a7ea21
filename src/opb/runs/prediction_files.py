"""A folder of predictions that something else made, and which of its files is for which page."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path

import msgspec

from opb.dataset.dataset import Dataset
from opb.dataset.manifest import Row, name_key
from opb.errors import OpbError
from opb.runs.folder import Origin, OutputFolder, graded_folders
from opb.runs.outputs import Source
from opb.runs.predictions import FORMATS, box_frame
from opb.util.hashing import digest, hashes_in

_REPEAT = re.compile(r"(.*)_repeat(\d+)")  # olmOCR-bench's outputs are named <pdf>_pg<page>_repeat<n>


class PredictionFolder(OutputFolder):
    gives = None
    how_to_finish = "add the missing files"

    def __init__(self, path: Path) -> None:
        self.path, self.about = path, {}
        self.name = self.system = path.resolve().name
        self._files_in = (path / "predictions" if (path / "predictions").is_dir() else path).absolute()

    @cached_property
    def box_scale(self) -> str | None:
        """What its boxes run up to, as it was last given. `opb grade --box-scale` sets it."""
        return next((summary["box_scale"] for summary in self.summaries().values()), None)

    def rows(self, dataset: Dataset) -> list[Row]:
        return dataset.rows

    def sources(self, dataset: Dataset | None, rows: Sequence[Row]) -> list[Source]:
        files, hashes = self._files_by_page(dataset, rows), self._hashes
        sources = []
        for row in rows:
            names, frame = files.get(row.page_id, ()), None
            if self.box_scale and dataset:
                frame = box_frame(self.box_scale, partial(_page_size, dataset, row))
            content = " ".join(f"{name} {hashes[name]} {frame}" for name in names)
            sources.append(Source(row, self._files_in, names, None, content, frame))
        return sources

    def content_hash(self, dataset: Dataset) -> str:
        return digest(
            msgspec.msgpack.encode(list(self._hashes.values())), os.fsencode("\0".join(self._hashes)), self.box_scale
        )

    def stated_origin(self) -> Origin | None:
        """The dataset that it was last graded on."""
        return next((msgspec.convert(summary["dataset"], Origin) for summary in self.summaries().values()), None)

    def _files_by_page(self, dataset: Dataset | None, rows: Sequence[Row]) -> dict[str, tuple[str, ...]]:
        """Each page's file, or its repeats in order. Other pages' files are left alone: the rows may be a subset."""
        names_of = dataset.output_names if dataset else lambda row: [row.page_id]
        page_named = {name_key(name): row.page_id for row in rows for name in names_of(row)}
        found: defaultdict[str, dict[int, str]] = defaultdict(dict)
        for file in self._hashes:
            stem, repeat = name_key(file.rpartition(".")[0]), 1
            if stem not in page_named and (repeated := _REPEAT.fullmatch(stem)):
                stem, repeat = repeated[1], int(repeated[2])
                stem = stem if stem in page_named else stem.replace("/", "-").removesuffix("_pg1")
            if stem in page_named and (other := found[page_named[stem]].setdefault(repeat, file)) != file:
                both = f"{self._files_in / other} and {self._files_in / file}"
                raise OpbError(f"{both} are predictions for the same page; keep one")
        if rows and not found:
            example = next(iter(self._hashes), None)
            seen = f"no file's name is a page id (such as {example})" if example else "holds no predictions"
            raise OpbError(f"{self._files_in}: {seen}; expected names like {rows[0].page_id}.json, .md or .html")
        return {page_id: tuple(files[repeat] for repeat in sorted(files)) for page_id, files in found.items()}

    @cached_property
    def _hashes(self) -> dict[str, str]:
        """Of every file that may be a prediction. olmOCR-bench's outputs lie in folders, as its PDFs do."""
        grades = {folder.name for folder in graded_folders(self._files_in)}
        names = []
        for place, folders, files in os.walk(self._files_in):
            folders[:] = [name for name in folders if name not in grades and not name.startswith(".")]
            inner = Path(place).relative_to(self._files_in).as_posix()
            names += files if inner == "." else [f"{inner}/{name}" for name in files if "_repeat" in name]
        suffixes = tuple(FORMATS)
        return hashes_in(self._files_in, sorted(name for name in names if name.lower().endswith(suffixes)))


def _page_size(dataset: Dataset, row: Row) -> tuple[float, float]:
    """In a PDF's points, or an image's pixels."""
    from opb import pages  # it loads pdfium and Pillow

    file = dataset.page_file(row)
    if not pages.is_pdf(file):
        return pages.render(file).size
    with pages.open_pdf(file) as pdf:
        width, height = pdf.get_page_size(0)
    return width, height
