"""Outputs of known quality, for `opb refit`: from runs on pages with transcripts, or from the published tables."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial as bind
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow
import pyarrow.parquet
from PIL import Image

from opb import pages
from opb.dataset.dataset import Dataset
from opb.errors import OpbError
from opb.ocr import pixels
from opb.runs.folder import OutputFolder
from opb.runs.opening import open_folder
from opb.runs.outputs import Source
from opb.scorers.contract import Case
from opb.scorers.reference_free import ink, models, signals
from opb.scorers.reference_free.composite import Sample
from opb.scorers.reference_free.output import Output, trigram_f1
from opb.scorers.reference_free.peers import Peers, peers_of
from opb.scorers.reference_free.render import LONG_EDGE
from opb.unit_tests.derive.places import squeezed
from opb.util.imports import import_target
from opb.util.parallel import map_chunks

COLUMNS = ["page_id", "variant", "reference", "masked_original", "reconstructed"]
NO_SIGNALS = ("self_graded", "legible")

Signal = Callable[[Image.Image, Image.Image], float]


def from_runs(folders: Sequence[Path], source: str | None, manifest: str | None, options: Any) -> list[Sample]:
    """True quality is the F1 of trigrams between an output's letters and digits and its transcript's."""
    samples = []
    for folder in folders:
        run = open_folder(folder.absolute())
        dataset = run.dataset(source, manifest)
        rows = run.rows(dataset)
        dataset.download(rows)
        if not (rows := [row for row in rows if dataset.transcript(row) is not None]):
            raise OpbError(f"{dataset.name} has no transcripts, so true quality is unknown")
        work = bind(_score, run, dataset, peers_of(run, dataset, rows), options)
        for chunk in map_chunks(work, run.sources(dataset, rows), size=2, worth_sharing=20):
            samples += chunk
    return samples


def from_tables(files: Sequence[Path], own: Sequence[str], options: Any) -> dict[str, list[Sample]]:
    """By variant. True quality is the column `reference`."""
    model = signals.read_options(options).embedding_model
    functions: dict[str, Signal] = {name: import_target(name) for name in own}
    variants = defaultdict(list)
    for file in files:
        for row in _rows(file):
            page, place = str(row["page_id"]), f"{file}: page {row['page_id']}"
            if not isinstance(row["reference"], int | float | None):
                raise OpbError(f"{place}: `reference` must be a number, the page's true quality")
            if row["reference"] is None or np.isnan(row["reference"]):
                continue
            original, render = (_image(row[column], f"{place}: {column}") for column in COLUMNS[3:])
            parts = _image_signals(original, render, model)
            parts |= {name: float(function(original, render)) for name, function in functions.items()}
            document = re.sub(r"_(page_)?\d+$", "", page)  # OmniDocBench's ids end in the page's number
            variants[str(row["variant"])].append(Sample(page, document, row["reference"], parts))
    if not variants:
        raise OpbError(f"{files[0]}: no row has a `reference`")
    return variants


def _score(run: OutputFolder, dataset: Dataset, peers: Peers, options: Any, sources: Sequence[Source]) -> list[Sample]:
    samples = []
    for source in sources:
        row, page = source.row, source.read()
        if page.outputs and (parts := signals.score(Case(run, dataset, row, page, options), peers[row.page_id])):
            quality = trigram_f1(Output(page.outputs).letters, squeezed(dataset.transcript(row) or ""))
            numbers = {name: v for name, v in parts.items() if isinstance(v, int | float) and name not in NO_SIGNALS}
            samples.append(Sample(row.page_id, row.document, quality, numbers))
    return samples


def _rows(file: Path) -> Iterator[dict[str, Any]]:
    try:
        with pyarrow.parquet.ParquetFile(file) as table:
            if missing := [column for column in COLUMNS if column not in table.schema_arrow.names]:
                raise OpbError(f"{file}: lacks the columns {', '.join(missing)}")
            for batch in table.iter_batches(8, columns=COLUMNS):
                yield from batch.to_pylist()
    except pyarrow.ArrowInvalid as error:
        raise OpbError(f"{file}: not a Parquet file: {error}") from error


def _image(cell: Any, place: str) -> Image.Image:
    """From bytes, or from the record in which Hugging Face's `datasets` keeps them."""
    try:
        return pages.flatten(Image.open(io.BytesIO(cell["bytes"] if isinstance(cell, dict) else cell)))
    except (OSError, TypeError, KeyError, Image.DecompressionBombError):
        raise OpbError(f"{place} holds no image") from None


def _image_signals(original: Image.Image, render: Image.Image, model: str | None) -> dict[str, float]:
    a, b = (pixels.resized(image.convert("L").resize(original.size), LONG_EDGE) for image in (original, render))
    page_ink = ink.find_ink(a)
    tolerance = ink.line_pitch(page_ink) / 2  # a row has no unmasked page to measure
    parts = {"ink_f1": ink.ink_f1(page_ink, ink.find_ink(b), tolerance), **ink.baseline(a, b)}
    return parts | ({"embedding": models.embedding_similarity(model, [(a, b)])} if model else {})
