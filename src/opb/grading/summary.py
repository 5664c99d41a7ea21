"""The part of a summary that every scorer has: what was graded, and how the run went."""

import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from opb.grading.grades import GradedPage
from opb.grading.version import benchmark_version
from opb.runs.folder import RUN_FORMAT, Origin, OutputFolder
from opb.runs.outputs import CAUSES
from opb.runs.prediction_files import PredictionFolder
from opb.scorers.contract import VERSION_LENGTH, Scorer
from opb.util.hashing import digest


def identity(
    run: OutputFolder, origin: Origin, scorer: Scorer, pages: Mapping[str, GradedPage], *, ranks: bool
) -> dict[str, Any]:
    page_set, benchmark = digest(sorted(pages))[:VERSION_LENGTH], benchmark_version(scorer, pages)
    signature = {
        "system": run.system,
        "dataset": origin.name + (f"@{origin.revision[:12]}" if origin.revision else ""),
        "rows": f"{len(pages)}:{page_set}",
        "scorer": scorer.version,
        "follows": scorer.follows,
        "benchmark": benchmark,
    }
    return {
        "format": RUN_FORMAT,
        "scorer": scorer.target,
        "options": scorer.options,
        "follows": scorer.follows,
        "box_scale": run.box_scale if isinstance(run, PredictionFolder) else None,
        "ranks": ranks,
        "ranked_families": list(scorer.ranked_families),
        "run": run.name,
        "system": run.system,
        "about": run.about,
        "dataset": origin,
        "rows": len(pages),
        "page_set": page_set,
        "benchmark_version": benchmark,
        "scorer_version": scorer.version,
        "signature": "|".join(f"{name}:{value}" for name, value in signature.items() if value),
    }


def how_it_went(pages: Sequence[GradedPage], scores: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    causes = Counter(page.cause for page in pages)
    outcomes = [page.outcome for page in pages if page.outcome]
    costs = [outcome.cost_usd for outcome in outcomes if outcome.cost_usd is not None]
    times = [outcome.seconds for outcome in outcomes if outcome.seconds is not None and not outcome.error]
    cpu = [outcome.cpu_seconds for outcome in outcomes if outcome.cpu_seconds is not None]
    page_cost = statistics.fmean(costs) if costs else None  # stands in for a page whose own cost is unknown
    notes = Counter(note for outcome in outcomes for note in sorted(set(outcome.notes)))
    notes.update(note for page in pages for note in page.notes)
    notes.update(str(fields["note"]) for fields in scores if fields.get("note"))
    return {
        "pages": sum(fields.get("score") is not None for fields in scores),
        "complete": not causes["no_answer"],
        "failed": {cause: causes[cause] for cause in CAUSES},
        "errors": dict(Counter(outcome.error.message[:500] for outcome in outcomes if outcome.error).most_common(3)),
        "refusals": sum(bool(outcome.error and outcome.error.cause == "refusal") for outcome in outcomes),
        "empty": sum(page.is_empty for page in pages),
        "coverage": causes[None] / len(pages),
        "cost_usd": None if page_cost is None else round(page_cost * len(outcomes), 9),
        "usd_per_1000_pages": None if page_cost is None else round(page_cost * 1000, 6),
        "cost_estimated": 0 < len(costs) < len(outcomes) or any(outcome.cost_estimated for outcome in outcomes),
        "latency": round(statistics.median(times), 3) if times else None,
        "maybe_billed_usd": round(sum(outcome.maybe_billed_usd or 0 for outcome in outcomes), 6),
        "cpu_seconds": round(statistics.fmean(cpu), 4) if cpu else None,
        "peak_memory_mb": max((outcome.peak_memory_mb or 0 for outcome in outcomes), default=0) or None,
        "models": sorted({outcome.model for outcome in outcomes if outcome.model}),
        "notes": dict(notes.most_common(20)),
    }
