"""What needs the page's own file: its picture, its tests' places, and what the reference-free scorer compared.

Each is made once, into the user's cache.
"""

import io
import math
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from opb.analysis.field import ESTIMATE
from opb.analysis.leaderboard import page_scores
from opb.dataset.dataset import Dataset
from opb.dataset.manifest import Row
from opb.errors import OpbError
from opb.runs.outputs import Source
from opb.site.data import ReportData, script
from opb.util.code import code_digest, source_files
from opb.util.files import link_or_copy, write_atomic
from opb.util.hashing import digest
from opb.util.parallel import map_chunks
from opb.util.paths import cache_dir

FOLDER = "pictures"
LONG_EDGE = 1400
PICTURE, PLACES = "picture", "places"
COMPARED = ("original.webp", "render.webp", "difference.webp")
PLACING_CODE = ("site/places.py", "unit_tests/derive/places.py", "builder/words.py")


class Picture(msgspec.Struct):
    row: Row
    key: str  # the hash of all that it shows
    slot: str = PICTURE  # what the browser calls it
    output: Source | None = None  # to compare with the page

    def files(self) -> list[str]:
        endings = {PICTURE: ["page.webp"], PLACES: ["places.js"]}.get(self.slot, COMPARED)
        return [f"{self.key}-{ending}" for ending in endings]

    def is_cached(self) -> bool:
        return all((cache() / name).exists() for name in self.files())

    def draw(self, dataset: Dataset) -> None:
        """A page that cannot be drawn costs the report only its picture."""
        with suppress(OpbError, OSError, ImportError):
            contents = self._places(dataset) if self.slot == PLACES else map(_webp, self._images(dataset))
            for name, content in zip(self.files(), contents, strict=False):
                write_atomic(cache() / name, content)

    def _places(self, dataset: Dataset) -> list[bytes]:
        from opb.site.places import find_places, placeless, read_words

        tests = placeless(dataset.tests(self.row))
        found = find_places(read_words(dataset.page_file(self.row)), tests) if tests else {}
        return [script(f"{FOLDER}/{self.key}-places", found)]

    def _images(self, dataset: Dataset) -> list[Any]:
        page = dataset.page_file(self.row)
        if self.output is None:
            from opb.pages import render

            return [render(page, long_edge=LONG_EDGE)]
        from opb.scorers.reference_free import pictures

        outputs = self.output.read().outputs
        images = pictures(page, outputs["blocks"], outputs.get("html")) if outputs.get("blocks") else {}
        return [images[Path(name).stem] for name in COMPARED if images]


def cache() -> Path:
    return cache_dir() / FOLDER


def add_pictures(data: ReportData, folder: Path, seconds: float) -> tuple[dict[str, Any], int]:
    """Draws the worst pages first, until the time is up. Returns each page's pictures, and how many pages are left."""
    if data.dataset is None:
        return {}, 0
    deadline, wanted = time.time() + seconds, list(wanted_pictures(data))
    missing = list({picture.key: picture for picture in wanted if not picture.is_cached()}.values())
    rows = list(dict.fromkeys(picture.row for picture in missing))
    if len(rows) > 100 and seconds == math.inf:
        print(f"Drawing {len(rows):,} pages, once (--quick does not wait for them)", file=sys.stderr)
        try:
            data.dataset.download(rows)
        except OpbError as error:
            print(f"The pictures are left out: {error}", file=sys.stderr)
            deadline = 0
    draw, tried = partial(_draw, data.dataset, deadline), 0
    for count in map_chunks(
        draw, missing, size=4, worth_sharing=80, doing="drawing" * (seconds == math.inf), unit="pictures"
    ):
        tried += count
        if not count:
            break

    (folder / FOLDER).mkdir()
    drawn, source = list(filter(Picture.is_cached, wanted)), cache()
    for name in (name for picture in drawn for name in picture.files()):
        link_or_copy(source / name, folder / FOLDER / name)
    return by_page(drawn), len({picture.row for picture in missing[tried:]})


def by_page(pictures: Iterable[Picture]) -> dict[str, Any]:
    found: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for picture in pictures:
        found[picture.row.page_id][picture.slot] = picture.key
    return found


def wanted_pictures(data: ReportData) -> Iterator[Picture]:
    assert data.dataset is not None
    rows = data.worst_first()
    try:
        hashes, gold = data.dataset.page_hashes(rows), data.dataset.gold_hashes(rows)
    except OpbError:  # some benchmarks are graded without their pages
        return
    estimates = {i: page_scores(run, ESTIMATE) for i, run in enumerate(data.runs) if ESTIMATE in run.extra_scorers}
    placing = code_digest(source_files(PLACING_CODE))
    for row in rows:
        page = hashes[row.page_id]
        yield Picture(row, digest(page, LONG_EDGE)[:20])
        if row.doc_path.lower().endswith(".pdf"):
            yield Picture(row, digest(page, row.page_id, gold[row.page_id], placing)[:20], PLACES)
        for run, scores in estimates.items():
            if (source := data.source(run, row)) and source.file:
                key = digest(page, source.content, scores.get(row.page_id))[:20]
                yield Picture(row, key, f"compared{run}", source)


def _draw(dataset: Dataset, deadline: float, pictures: Sequence[Picture]) -> int:
    """Returns how many there was time for."""
    for done, picture in enumerate(pictures):
        if time.time() > deadline:
            return done
        picture.draw(dataset)
    return len(pictures)


def _webp(image: Any) -> bytes:
    image.thumbnail((LONG_EDGE, LONG_EDGE))
    image.save(encoded := io.BytesIO(), "WEBP", quality=70, method=0)
    return encoded.getvalue()
