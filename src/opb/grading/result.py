"""A graded run in short: for the terminal, and for DVC's tables and plots."""

from typing import Any

from opb.runs.folder import METRICS, PLOT, UNIT_TESTS, Run
from opb.unit_tests.summary import RANKED
from opb.util.files import write_json


def write_metrics(run: Run, summary: dict[str, Any]) -> None:
    """Few and short, to fit a terminal. Scores are in points out of 100."""
    families = {name: _points(family["score"]) for name, family in summary["families"].items()}
    metrics = {
        "headline": _points(summary["headline"]),
        **{name: families.get(name) for name in RANKED},
        "usd_1k": summary["usd_per_1000_pages"],
        "latency": summary["latency"],
        "coverage": round(summary["coverage"], 3),
        "version": summary["benchmark_version"],
    }
    write_json(run.path / METRICS, metrics)
    write_json(run.path / PLOT, [{"family": name, "score": score} for name, score in families.items()])


def describe(run: Run, summaries: dict[str, dict[str, Any]] | None = None) -> str:
    """The `summaries` of some scorers, or else all that the run has."""
    summaries = summaries or run.summaries()
    main = summaries.get(UNIT_TESTS)
    rows = _unit_test_rows(main) if main else []
    for name, other in summaries.items():
        if name != UNIT_TESTS and other.get("score") is not None:
            kind = "an estimate" if name == "reference_free" else "not ranked"
            rows.append((name, f"{_points(other['score']):5.1f}  {other['pages']} pages, {kind}"))
    rows += _run_rows(main) if main else []
    notes = [note for summary in summaries.values() for note in list(summary.get("notes", {}).items())[:3]]
    rows += [("note", f"{note!r} on {count} pages") for note, count in notes]
    rows.append(("run", str(run.path)))
    rows += [("report", str(page)) for page in run.path.glob("report/index.html")]
    width = max(len(name) for name, _ in rows)
    return "\n".join(f"{name:<{width}}  {text}" for name, text in rows)


def _unit_test_rows(summary: dict[str, Any]) -> list[tuple[str, str]]:
    rows = [("system", f"{summary['system']} on {summary['dataset']['name']}, {summary['rows']} pages")]
    if summary["headline"] is not None:
        rows.append(("headline", f"{_points(summary['headline']):5.1f}"))
    elif summary["text_tables"] is not None:
        rows.append(("text + tables", f"{_points(summary['text_tables']):5.1f}  no headline, for want of layout"))
    else:
        rows.append(("headline", " none  these pages have no ranked tests that the system can take"))
    families = summary["families"]
    for name in sorted(families, key=lambda name: (*RANKED, name).index(name)):
        family = families[name]
        if family["score"] is None:
            rows.append((name, "unsupported"))
        else:
            aside = "" if name in RANKED else ", not ranked"
            rows.append((name, f"{_points(family['score']):5.1f}  {family['passed']}/{family['tests']} tests{aside}"))
    return rows


def _run_rows(summary: dict[str, Any]) -> list[tuple[str, str]]:
    rows = []
    if failed := ", ".join(f"{count} {cause}" for cause, count in summary["failed"].items() if count):
        rows.append(("failed pages", f"{failed}; coverage {summary['coverage']:.1%}"))
    rows += [("", f"{count} × {message!r}") for message, count in summary.get("errors", {}).items()]
    if summary["cost_usd"]:
        estimated = ", estimated" if summary["cost_estimated"] else ""
        rows.append(
            ("cost", f"${summary['cost_usd']:.2f}, ${summary['usd_per_1000_pages']:.2f} a 1,000 pages{estimated}")
        )
    if summary["latency"] is not None:
        rows.append(("latency", f"{summary['latency']:g} s a page (median)"))
    return [*rows, ("version", summary["benchmark_version"])]


def _points(score: float | None) -> float | None:
    return None if score is None else round(100 * score, 1)
