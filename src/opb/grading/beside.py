"""Grade a run with a scorer that stands beside the ranking. `opb.scorers` says what one is."""

import inspect
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial as bind
from pathlib import Path
from typing import Any

import msgspec

from opb.dataset.dataset import Dataset
from opb.errors import OpbError
from opb.grading.version import scorer_version, source_digest
from opb.runs.folder import RUN_FORMAT, UNIT_TESTS, Run
from opb.runs.outputs import Source, find_sources, without_rows
from opb.scorers import BUILT_IN, Case, Scorer, folder_name
from opb.systems.catalog import import_target
from opb.util.files import replacing_folder, write_json
from opb.util.hashing import digest
from opb.util.parallel import Workers, map_chunks
from opb.util.validate import suggest

TAKEN = ("records", "predictions", "report", UNIT_TESTS)


def load_scorer(scorer: str) -> Scorer:
    if scorer not in BUILT_IN and folder_name(scorer) == scorer:
        raise OpbError(
            f"unknown scorer {scorer}: {suggest(scorer, [UNIT_TESTS, *BUILT_IN])} (yours is module.function)"
        )
    if folder_name(scorer) in TAKEN:
        raise OpbError(f"{scorer}: a run already has a folder of that name; rename the function")
    function: Scorer = import_target(BUILT_IN.get(scorer, scorer))
    return function


def inputs_digest(run: Run, dataset: Dataset, scorer: str, options: dict[str, Any]) -> str | None:
    """Of all that decides the scores. None for a bare folder, whose predictions may change unseen."""
    settings, rows = run.settings(), run.rows(dataset)
    source = Path(inspect.getfile(load_scorer(scorer)))
    code = source_digest([source.parent if source.name == "__init__.py" else source])
    return digest(settings.answers, dataset.gold_digest(rows), code, options, scorer_version()) if settings else None


def grade_beside(
    run: Run,
    dataset: Dataset,
    scorer: str,
    options: dict[str, Any] | None = None,
    *,
    partial: bool = False,
    executor: Workers | None = None,
) -> dict[str, Any]:
    """Write `scores.jsonl` and return the summary."""
    inputs = inputs_digest(run, dataset, scorer, options or {})
    rows = run.rows(dataset)
    is_quick = scorer == "transcript"
    dataset.download(rows, pages=not is_quick)
    sources = find_sources(run, rows, dataset.page_hashes(rows), partial=partial)
    work = bind(_score_pages, Run(run.path.absolute()), without_rows(dataset), scorer, options or {})
    sharing = {} if is_quick else {"size": 2, "worth_sharing": 4}
    parts = defaultdict(list)
    notes: Counter[str] = Counter()
    with replacing_folder(run.folder_for(folder_name(scorer))) as folder:
        with (folder / "scores.jsonl").open("wb") as file:
            for lines in map_chunks(work, sources, executor, **sharing):
                file.write(msgspec.json.Encoder().encode_lines(lines))
                notes.update(line["note"] for line in lines if line.get("note"))
                for name, value in (part for line in lines for part in line.items()):
                    if isinstance(value, int | float):
                        parts[name].append(value)
        means = {name: statistics.fmean(values) for name, values in parts.items()}
        settings = run.settings()
        summary = {
            "format": RUN_FORMAT,
            "scorer": scorer,
            "options": options or {},
            "run": settings.name if settings else run.path.resolve().name,
            "dataset": msgspec.to_builtins(run.origin(dataset)),
            "inputs": inputs,
            "pages": len(parts.get("score", ())),
            "score": means.pop("score", None),
            "parts": means,
            "notes": dict(notes.most_common(20)),
        }
        write_json(folder / "summary.json", summary)
    return summary


def _score_pages(
    run: Run, dataset: Dataset, scorer: str, options: dict[str, Any], sources: Sequence[Source]
) -> list[dict[str, Any]]:
    score_page = load_scorer(scorer)
    results = (
        (source.row, score_page(Case(run, dataset, source.row, source.read().outputs, options))) for source in sources
    )
    return [{"id": row.page_id, **result} for row, result in results if result is not None]
