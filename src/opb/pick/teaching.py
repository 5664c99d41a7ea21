"""Build a dataset again, with a teacher's outputs for its pages."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from opb.builder import ocr_agreement
from opb.builder.builder import TWIN, Built
from opb.builder.teacher import Outputs, Teacher
from opb.dataset import makers
from opb.errors import OpbError
from opb.pick.building import Recipe, build_dataset
from opb.pick.parsers import Parsers
from opb.runs.opening import open_folder


def teach(source: Path, out: Path, recipe: Recipe, built: Built, parsers: Parsers) -> Built:
    """Ask the teacher for the pages that are `built`. Its answers are stored, so a run of it pays no second time."""
    assert recipe.teacher
    originals = [row.page_id for row in built.rows if built.bases.get(row.page_id) != TWIN]
    scans = [page_id for page_id in originals if page_id in built.scans]
    reader = _second_reader(recipe.teacher) if scans else None
    with tempfile.TemporaryDirectory() as runs:

        def outputs(asked: Parsers, name: str, page_ids: Sequence[str]) -> Outputs:
            job = asked.job(name, out, Path(runs), source.resolve().name, page_ids)
            asked.check([job])
            sources = open_folder(asked.run(job)).sources(job.dataset, job.rows)
            if not any(each.file for each in sources):
                raise OpbError(f"{name} failed on every page; on the first, {sources[0].read().why}")
            return Outputs(job.system.name, {Path(s.row.doc_path).name: s.file for s in sources if s.file})

        own = outputs(parsers, recipe.teacher, originals)
        second = outputs(Parsers([reader], [], None, recipe.languages), reader, scans) if reader else None
        taught = build_dataset(source, out, recipe, Teacher(own, second))
    if scans and not reader:
        taught.notes.append(f"no OCR engine is installed that could confirm {recipe.teacher} on {len(scans):,} scans")
    return taught


def _second_reader(teacher: str) -> str | None:
    """The OCR engine that confirms the teacher on scans."""
    engines = (engine for engine in makers.RELATIVES if engine not in ocr_agreement.missing())
    return next((engine for engine in engines if not makers.is_relative(teacher, engine)), None)
