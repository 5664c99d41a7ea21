"""Grade a run, or a bare folder of predictions, into its `unit_tests/`."""

import shutil
import statistics
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial as bind
from pathlib import Path
from typing import Any

import msgspec

from opb.dataset.dataset import Dataset
from opb.dataset.manifest import Row
from opb.grading import version
from opb.grading.result import write_metrics
from opb.grading.verdicts import verdicts_file
from opb.runs.folder import REPORT_STAMP, RUN_FORMAT, UNIT_TESTS, Run
from opb.runs.outputs import CAUSES, Source, find_sources, unsupported_outputs, without_rows
from opb.runs.records import Outcome
from opb.unit_tests.score import Verdict, score_pages
from opb.unit_tests.summary import Line, lines, summarize
from opb.util.files import replacing_folder, write_json
from opb.util.hashing import digest
from opb.util.parallel import Workers, map_chunks


class _Graded(msgspec.Struct):
    page_id: str
    tests_digest: str
    cause: str | None  # why the page failed as a whole
    outcome: Outcome | None
    lines: list[Line]


def grade(run: Run, dataset: Dataset, *, partial: bool = False, executor: Workers | None = None) -> dict[str, Any]:
    """Write the verdicts and return the summary. An unfinished run is refused, unless `partial`."""
    rows = run.rows(dataset)
    dataset.download(rows, pages=False)
    page_hashes = dataset.page_hashes(rows)
    sources = find_sources(run, rows, page_hashes, partial=partial)
    before = run.summary() if run.settings() else None
    pages: list[_Graded] = []

    def each_line(chunks: Iterable[list[_Graded]], folder: Path) -> Iterator[Line]:
        """Lines pass through to their files one chunk at a time, so memory does not grow with the tests."""
        with verdicts_file(folder / "verdicts.parquet") as add, (folder / "scores.jsonl").open("wb") as scores:
            for chunk in chunks:
                chunk_lines = [line for page in chunk for line in page.lines]
                add(chunk_lines)
                scores.write(msgspec.json.Encoder().encode_lines(map(_page_score, chunk)))
                pages.extend(msgspec.structs.replace(page, lines=[]) for page in chunk)
                yield from chunk_lines

    with replacing_folder(run.folder_for(UNIT_TESTS)) as folder:
        (folder / "details").mkdir()
        work = bind(_grade_pages, without_rows(dataset), unsupported_outputs(run, sources), folder / "details")
        scores = summarize(each_line(map_chunks(work, sources, executor), folder))
        benchmark = version.version_of(rows, page_hashes, {page.page_id: page.tests_digest for page in pages})
        summary = _identity(run, dataset, rows, benchmark) | _how_it_went(pages) | scores
        write_json(folder / "summary.json", summary)
    if run.settings():
        write_metrics(run, summary)
    if summary != before and (run.path / "report" / REPORT_STAMP).exists():
        shutil.rmtree(run.path / "report")  # it shows the earlier grades
    return summary


def _grade_pages(
    dataset: Dataset, unsupported: Collection[str], details: Path, sources: Sequence[Source]
) -> list[_Graded]:
    tests = [dataset.tests(source.row) for source in sources]
    read = [source.read() for source in sources]
    verdicts = score_pages(
        [(page.outputs, page_tests) for page, page_tests in zip(read, tests, strict=True)], unsupported
    )
    graded = []
    for source, page, page_tests, page_verdicts in zip(sources, read, tests, verdicts, strict=True):
        if page.cause:  # even the tests that an empty output would pass
            page_verdicts = [
                each if each.result == "unsupported" else Verdict(each.id, "fail", page.why) for each in page_verdicts
            ]
        row = source.row
        page_lines = lines(page_tests, page_verdicts, suite=row.suite, document=row.document, group=row.group)
        (details / f"{row.page_id}.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(page_lines))
        graded.append(_Graded(row.page_id, version.tests_digest(page_tests), page.cause, page.outcome, page_lines))
    return graded


def _page_score(page: _Graded) -> dict[str, Any]:
    results = Counter(line["result"] for line in page.lines)
    tests = results["pass"] + results["fail"]
    return {
        "id": page.page_id,
        "status": "failed" if page.cause else "scored",
        "cause": page.cause,
        "score": results["pass"] / tests if tests else None,
        "tests": tests,
        "passed": results["pass"],
    }


def _identity(run: Run, dataset: Dataset, rows: Sequence[Row], benchmark: str) -> dict[str, Any]:
    settings = run.settings()
    name = run.path.resolve().name
    system = settings.system if settings else name
    origin = run.origin(dataset)
    pages = digest(sorted(row.page_id for row in rows))[: version.LENGTH]
    revision = f"@{origin.revision[:12]}" if origin.revision else ""
    return {
        "format": RUN_FORMAT,
        "scorer": UNIT_TESTS,
        "run": settings.name if settings else name,
        "system": system,
        "about": settings.about if settings else {},
        "dataset": msgspec.to_builtins(origin),
        "rows": len(rows),
        "pages": pages,
        "benchmark_version": benchmark,
        "scorer_version": version.scorer_version(),
        "signature": f"system:{system}|dataset:{origin.name}{revision}|rows:{len(rows)}:{pages}"
        f"|scorer:{version.scorer_version()}|benchmark:{benchmark}",
    }


def _how_it_went(pages: Sequence[_Graded]) -> dict[str, Any]:
    causes = Counter(page.cause for page in pages)
    outcomes = [page.outcome for page in pages if page.outcome]
    costs = [outcome.cost_usd for outcome in outcomes if outcome.cost_usd is not None]
    times = [outcome.seconds for outcome in outcomes if outcome.seconds is not None and not outcome.error]
    page_cost = statistics.fmean(costs) if costs else None  # stands in for a page whose own cost is unknown
    return {
        "complete": not causes["no_answer"],
        "failed": {cause: causes[cause] for cause in CAUSES},
        "errors": dict(Counter(outcome.error.message[:500] for outcome in outcomes if outcome.error).most_common(3)),
        "refusals": sum(bool(outcome.error and outcome.error.cause == "refusal") for outcome in outcomes),
        "coverage": causes[None] / len(pages),
        "cost_usd": None if page_cost is None else round(page_cost * len(outcomes), 6),
        "usd_per_1000_pages": None if page_cost is None else round(page_cost * 1000, 4),
        "cost_estimated": 0 < len(costs) < len(outcomes) or any(outcome.cost_estimated for outcome in outcomes),
        "latency": round(statistics.median(times), 3) if times else None,
        "models": sorted({outcome.model for outcome in outcomes if outcome.model}),
        "notes": dict(Counter(note for outcome in outcomes for note in sorted(set(outcome.notes))).most_common(20)),
    }
