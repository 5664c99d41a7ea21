"""The leaderboard as tables: for a terminal, as Markdown and as CSV."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from opb.analysis.bootstrap import Estimate, Score
from opb.analysis.field import ESTIMATE
from opb.analysis.leaderboard import MEASURES, TIER_RULE, Entry, ExtraScore, Leaderboard
from opb.util.terminal import MISSING, dollars, percent, printable

Table = list[list[str]]
FACTS = (
    "usd_per_1000_pages",
    "cost_estimated",
    "latency",
    "cpu_seconds",
    "peak_memory_mb",
    "refusals",
    "weights",
    "parameters",
    "made_tests",
    "coverage",
    "empty",
)
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


def span(found: Estimate, sign: str = "") -> str:
    return f"{percent(found.low, sign)} to {percent(found.high, sign)}"


def title(board: Leaderboard) -> str:
    if not board.systems:
        return "No run can be ranked"
    rules = f", scored by opb after the rules of {board.follows}" if board.follows else ""
    return f"{board.dataset}: {board.pages:,} pages{rules}, benchmark version {board.benchmark_version}"


def tables(board: Leaderboard) -> Iterator[tuple[str, Table]]:
    """Each table with its caption. Every one starts with the system's name."""
    for measure, group in groupby(board.systems, lambda entry: entry.ranked_by):
        yield MEASURES[measure], _table(list(group), _ranking_columns(measure, board))
    shown = [key for entry in board.systems[:1] for key in entry.slices if _is_shown(key, board)]
    for caption, kind in (("Groups", "suite:"), ("Hard slices", "tag:")):
        keys = [key for key in shown if key.startswith(kind)]
        if keys:
            rows = [[_name(entry), *(_slice_cell(entry.slices[key]) for key in keys)] for entry in board.systems]
            yield caption, [["system", *(key.partition(":")[2] for key in keys)], *rows]
    if scorers := _scorers(board):
        rows = [
            [_name(entry), *(_extra_cell(entry.extra_scorers.get(key)) for key in scorers)] for entry in board.systems
        ]
        headings = [f"{name} (an estimate)" if name == ESTIMATE else name for name in scorers]
        yield "Other scores, which do not affect the ranking", [["system", *headings], *rows]
    if board.published:
        numbers = ["headline", "text_tables", "text", "tables", "layout", "usd_per_1000_pages"]
        rows = [
            [row.parser + " ★" * row.made_tests, *(str(getattr(row, name) or MISSING) for name in numbers)]
            for row in board.published.scores
        ]
        yield board.published.credit, [["system", "headline", "text+tables", *numbers[2:5], "USD/1k"], *rows]


def notes(board: Leaderboard) -> list[str]:
    slices = [
        score for entry in board.systems for key, score in entry.slices.items() if score and _is_shown(key, board)
    ]
    applies = {
        f"Tiers: {TIER_RULE}": board.systems,
        "failed, empty: pages that the system gave no answer for, and pages that it returned without text.": any(
            entry.empty or entry.coverage < 1 for entry in board.systems
        ),
        "★ helped to make these tests, which favours it.": any(entry.made_tests for entry in board.systems),
        "≈ an estimated price.": any(entry.cost_estimated and entry.usd_per_1000_pages for entry in board.systems),
        "* a thin slice: too few documents to trust.": any(score.thin for score in slices),
        "† leaves out tests of an output that the system cannot give.": any(score.unsupported for score in slices),
    }
    read = {
        entry.name: entry.extra_scorers[ESTIMATE]["parts"] for entry in board.systems if ESTIMATE in entry.extra_scorers
    }
    flattered = [name for name, parts in read.items() if parts.get("self_graded")]
    applies[f"Read by a relative of itself, so its estimate is likely too high: {', '.join(flattered)}."] = flattered
    return [printable(note) for note, applying in applies.items() if applying]


def as_markdown(board: Leaderboard) -> str:
    def text(cell: str) -> str:
        return re.sub(r"([\\`*\[\]<>|&~$]|\b_|_\b)", r"\\\1", printable(cell))

    blocks = [f"# {text(title(board))}", *map(text, board.statement)]
    listed = list(tables(board))
    if board.unranked:
        rows = [[run.name, run.reason, run.command] for run in board.unranked]
        listed.append(("Not ranked", [["run", "reason", "command"], *rows]))
    for caption, (heading, *rows) in listed:
        rule = ["---", *["---" if caption == "Not ranked" else "---:"] * (len(heading) - 1)]
        blocks += [f"## {caption}", "\n".join(f"| {' | '.join(map(text, row))} |" for row in [heading, rule, *rows])]
    return "\n\n".join([*blocks, *map(text, notes(board))]) + "\n"


def as_csv(board: Leaderboard) -> str:
    """A row for each run, the unranked included. Scores are shares, from 0 to 1."""
    rows = [_csv_row(entry, board) for entry in board.systems]
    rows += [{"system": run.name, "unranked": run.reason, "command": run.command} for run in board.unranked]
    file = io.StringIO()
    columns = list(dict.fromkeys(column for row in rows for column in row))
    for row in [{column: column for column in columns}, *rows]:
        cells = (row.get(column) for column in columns)
        # A spreadsheet would run such text as a formula.
        csv.writer(file).writerow(f"'{c}" if isinstance(c, str) and _FORMULA.match(c) else c for c in cells)
    return file.getvalue()


def _csv_row(entry: Entry, board: Leaderboard) -> dict[str, Any]:
    row: dict[str, Any] = {"system": entry.name, "rank": entry.rank, "tier": entry.tier, "ranked_by": entry.ranked_by}
    for name, score in entry.scores.items():
        row |= {name + end: score and getattr(score, end[1:] or "score") for end in ("", "_low", "_high")}
    row |= {"gap" + end: entry.gap and getattr(entry.gap, end[1:] or "gap") for end in ("", "_low", "_high")}
    row |= {fact: getattr(entry, fact) for fact in FACTS}
    row |= {name: score and score.score for name, score in entry.slices.items()}
    row |= {f"scorer:{name}": result["score"] for name, result in entry.extra_scorers.items()}
    return row | {"run": entry.run, "benchmark_version": board.benchmark_version}


def _ranking_columns(measure: str, board: Leaderboard) -> dict[str, Callable[[Entry], Any]]:
    def share(key: str) -> Callable[[Entry], str | None]:
        return lambda entry: percent(score.score) if (score := entry.scores.get(key)) else None

    def price(entry: Entry) -> str | None:
        usd = entry.usd_per_1000_pages
        return None if usd is None else f"{'≈' * (entry.cost_estimated and usd > 0)}{dollars(usd)}"

    headings = {"text_tables": "text+tables", ESTIMATE: "estimate"}
    others = [] if measure == ESTIMATE else [key for key in (*board.families, "text_tables") if key != measure]
    return {
        "system": _name,
        "rank": lambda entry: entry.rank,
        "tier": lambda entry: entry.tier,
        headings.get(measure, measure): share(measure),
        f"{100 * board.resampling.level:g}% interval": lambda entry: span(entry.standing),
        "behind the leader": lambda entry: entry.gap and f"{percent(entry.gap.gap)} ({span(entry.gap)})",
        **{headings.get(key, key): share(key) for key in others},
        "USD/1k": price,
        "s/page": lambda entry: None if entry.latency is None else f"{entry.latency:.3f}",
        "CPU s": lambda entry: None if entry.cpu_seconds is None else f"{entry.cpu_seconds:.3f}",
        "MB": lambda entry: entry.peak_memory_mb,
        "failed": lambda entry: round((1 - entry.coverage) * board.pages),
        "empty": lambda entry: entry.empty,
        "weights": lambda entry: entry.weights,
        "params": lambda entry: entry.parameters,
    }


def _table(entries: list[Entry], columns: dict[str, Callable[[Entry], Any]]) -> Table:
    """Without the columns that no entry has a value in."""
    columns = {name: value for name, value in columns.items() if any(value(entry) is not None for entry in entries)}
    rows = [[value(entry) for value in columns.values()] for entry in entries]
    return [list(columns), *([MISSING if cell is None else str(cell) for cell in row] for row in rows)]


def _is_shown(key: str, board: Leaderboard) -> bool:
    """Other suites are in the CSV and the report."""
    return key.startswith("tag:") or key.removeprefix("suite:") in board.groups


def _name(entry: Entry) -> str:
    return entry.name + " ★" * entry.made_tests


def _slice_cell(score: Score | None) -> str:
    return f"{'*' * score.thin}{'†' * bool(score.unsupported)}{percent(score.score)}" if score else MISSING


def _extra_cell(result: ExtraScore | None) -> str:
    if result and result["score"] is None and "text_tables" in result["parts"]:
        return f"{percent(result['parts']['text_tables'])} (text + tables) on {result['pages']:,} pages"
    return f"{percent(result['score'])} on {result['pages']:,} pages" if result else MISSING


def _scorers(board: Leaderboard) -> list[str]:
    return sorted({name for entry in board.systems for name in entry.extra_scorers if name != entry.ranked_by})
