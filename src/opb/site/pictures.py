"""Pictures of pages, and of what the reference-free scorer compared. Each is drawn once, into the user's cache."""

import io
import math
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from opb.analysis.field import ESTIMATE, Cohort
from opb.analysis.leaderboard import page_scores
from opb.dataset.dataset import Dataset
from opb.dataset.manifest import Row
from opb.errors import OpbError
from opb.runs.predictions import read_prediction
from opb.util.files import link_or_copy, write_atomic
from opb.util.hashing import digest, file_hashes
from opb.util.parallel import map_chunks
from opb.util.paths import cache_dir

LONG_EDGE = 1400
COMPARED = ("original", "render", "difference")


class _Picture(msgspec.Struct):
    row: Row
    key: str  # the hash of all that it shows
    slot: str = "picture"  # what the browser calls it
    prediction: Path | None = None  # to compare with the page

    def files(self) -> dict[str, str]:
        return {view: f"{self.key}-{view}.webp" for view in (COMPARED if self.prediction else ["page"])}


def add_pictures(cohort: Cohort, rows: Sequence[Row], folder: Path, seconds: float) -> tuple[dict[str, Any], int]:
    """Draws in the order of `rows` until the time is up. Returns each page's pictures, and how many are left."""
    if cohort.dataset is None:
        return {}, 0
    cache, deadline = cache_dir() / "pictures", time.time() + seconds
    wanted = list(_wanted(cohort, cohort.dataset, rows))

    def is_cached(picture: _Picture) -> bool:
        return all((cache / name).exists() for name in picture.files().values())

    missing = list({picture.key: picture for picture in wanted if not is_cached(picture)}.values())
    if len(missing) > 100 and seconds == math.inf:
        print(f"Drawing {len(missing):,} pictures, once (--quick does not wait for them)", file=sys.stderr)
        try:
            cohort.dataset.download([picture.row for picture in missing])
        except OpbError as error:
            print(f"The pictures are left out: {error}", file=sys.stderr)
            deadline = 0
    draw, tried = partial(_draw, cohort.dataset, cache, deadline), 0
    for count in map_chunks(draw, missing, size=4, worth_sharing=40):
        tried += count
        if not count:
            break

    folder.mkdir()
    found: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for picture in filter(is_cached, wanted):
        found[picture.row.page_id][picture.slot] = picture.key
        for name in picture.files().values():
            link_or_copy(cache / name, folder / name)
    return found, len(missing) - tried


def _wanted(cohort: Cohort, dataset: Dataset, rows: Sequence[Row]) -> Iterator[_Picture]:
    try:
        hashes = dataset.page_hashes(rows)
    except OpbError:  # some benchmarks are graded without their pages
        return
    compared: defaultdict[str, list[tuple[str, Path, object]]] = defaultdict(list)
    for index, run in enumerate(cohort.runs):
        if ESTIMATE in run.extra_scorers:
            with suppress(OpbError):
                files, scores = run.prediction_files(rows), page_scores(run, ESTIMATE)
                for (page_id, file), sha256 in zip(files.items(), file_hashes(list(files.values())), strict=True):
                    compared[page_id].append((f"compared{index}", file.absolute(), (sha256, scores.get(page_id))))
    for row in rows:
        yield _Picture(row, digest(hashes[row.page_id], LONG_EDGE)[:20])
        for slot, file, content in compared[row.page_id]:
            yield _Picture(row, digest(hashes[row.page_id], content)[:20], slot, file)


def _draw(dataset: Dataset, cache: Path, deadline: float, pictures: Sequence[_Picture]) -> int:
    """Returns how many there was time for. A page that cannot be drawn costs the report only its picture."""
    for done, picture in enumerate(pictures):
        if time.time() > deadline:
            return done
        with suppress(OpbError, OSError, ImportError):
            for view, image in _images(dataset.page_file(picture.row), picture.prediction).items():
                image.thumbnail((LONG_EDGE, LONG_EDGE))
                image.save(encoded := io.BytesIO(), "WEBP", quality=70, method=0)
                write_atomic(cache / picture.files()[view], encoded.getvalue())
    return len(pictures)


def _images(page: Path, prediction: Path | None) -> dict[str, Any]:
    if prediction is None:
        from opb.pages import render

        return {"page": render(page, long_edge=LONG_EDGE)}
    from opb.scorers.reference_free import pictures

    outputs = read_prediction(prediction)
    return pictures(page, outputs["blocks"], outputs.get("html")) if outputs.get("blocks") else {}
