"""Several runs in one command, which share one budget."""

import sys
from collections.abc import Sequence
from pathlib import Path

from opb.errors import OpbError
from opb.pipeline.job import Job
from opb.pipeline.steps import run_all
from opb.runs.folder import read_summaries
from opb.runs.summary import ranking
from opb.util.terminal import percent, print_table


def run_series(jobs: list[Job], *, yes: bool, as_current: bool = True) -> list[Path]:
    """One that fails does not stop the others, and is named at the end. Returns the kept runs."""
    kept, failed, spent, count = [], [], 0.0, len(jobs)
    while jobs:
        job = jobs.pop(0)  # so that its dataset and its model are let go
        print(f"\nRun {count - len(jobs)} of {count}", flush=True)
        job.config.budget_usd = max(0.0, round(job.config.budget_usd - spent, 6))
        try:
            kept.append(run_all(job, yes=yes, as_current=as_current))
        except OpbError as error:
            print(f"opb: {error}", file=sys.stderr)
            failed.append(f"{job.system.name}: {error}")
        spent += job.spent_usd
    _print_scores(kept)
    if failed:
        raise OpbError("\n".join([f"{len(failed)} of {count} runs did not finish", *failed]))
    return kept


def _print_scores(runs: Sequence[Path]) -> None:
    summaries = {run: summary for run in runs if (summary := ranking(read_summaries(run)))}
    families = list(dict.fromkeys(name for summary in summaries.values() for name in summary["ranked_families"]))
    rows = [["run", "pages", "headline", *families]]
    for run, summary in summaries.items():
        by_family = {name: family["score"] for name, family in summary["families"].items()}
        scores = [summary.get("headline"), *map(by_family.get, families)]
        rows.append([run.name, f"{summary['rows']:,}", *map(percent, scores)])
    if summaries:
        print()
        print_table(rows)
