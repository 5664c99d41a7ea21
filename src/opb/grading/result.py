"""A graded run in short: for the terminal, and for DVC's tables and plots."""

from collections.abc import Mapping
from pathlib import Path

from opb.runs.folder import METRICS, PLOT, REPORT
from opb.runs.summary import Summary, ranking
from opb.scorers.catalog import load_scorer
from opb.util.files import write_json
from opb.util.terminal import dollars, print_table


def write_metrics(run: Path, summary: Summary) -> None:
    """Few and short, to fit a terminal. Scores are in points out of 100."""
    families = {name: _points(family["score"]) for name, family in summary["families"].items()}
    metrics = {
        "headline": _points(summary["headline"]),
        **{name: families.get(name) for name in summary["ranked_families"]},
        "usd_1k": summary["usd_per_1000_pages"],
        "latency": summary["latency"],
        "coverage": round(summary["coverage"], 3),
        "empty": summary["empty"],
        "version": summary["benchmark_version"],
    }
    write_json(run / METRICS, metrics)
    write_json(run / PLOT, [{"family": name, "score": score} for name, score in families.items()])


def print_result(run: Path, summaries: Mapping[str, Summary]) -> None:
    print_table(result_rows(run, summaries), left=None)


def result_rows(run: Path, summaries: Mapping[str, Summary]) -> list[tuple[str, str]]:
    main = ranking(summaries)
    rows = [("system", f"{main['system']} on {main['dataset']['name']}, {main['rows']} pages")] if main else []
    for summary in sorted(summaries.values(), key=lambda summary: not summary["ranks"]):
        if summary["ranks"] or summary["pages"]:
            rows += load_scorer(summary["scorer"]).describe(summary)
    rows += _run_rows(main) if main else []
    notes = {note: count for summary in summaries.values() for note, count in summary["notes"].items()}
    rows += [("note", f"{note!r} on {count} pages") for note, count in list(notes.items())[:5]]
    rows.append(("run", str(run)))
    rows += [("report", str(page)) for page in run.glob(f"{REPORT}/index.html")]
    return rows


def _run_rows(summary: Summary) -> list[tuple[str, str]]:
    rows = []
    if failed := ", ".join(f"{count} {cause}" for cause, count in summary["failed"].items() if count):
        rows.append(("failed pages", f"{failed}; coverage {summary['coverage']:.1%}"))
    rows += [("", f"{count} × {message!r}") for message, count in summary["errors"].items()]
    if summary["empty"]:
        rows.append(("empty pages", f"{summary['empty']} of {summary['rows']} came back without any text"))
    if summary["cpu_seconds"] is not None:
        price = f", about ${dollars(usd)} a 1,000 pages" if (usd := summary["usd_per_1000_pages"]) else ""
        rows.append(("computing", f"{summary['cpu_seconds']:.3g} CPU s a page, {summary['peak_memory_mb']} MB{price}"))
    elif summary["cost_usd"] or summary["maybe_billed_usd"]:
        cost = f"${summary['cost_usd'] or 0:.2f}, ${dollars(summary['usd_per_1000_pages'] or 0)} a 1,000 pages"
        lost = f"; up to ${summary['maybe_billed_usd']:.2f} more may have been billed"
        rows.append(
            ("cost", cost + ", estimated" * summary["cost_estimated"] + lost * bool(summary["maybe_billed_usd"]))
        )
    if summary["latency"] is not None:
        rows.append(("latency", f"{summary['latency']:g} s a page (median)"))
    return [*rows, ("version", summary["benchmark_version"])]


def _points(score: float | None) -> float | None:
    return None if score is None else round(100 * score, 1)
