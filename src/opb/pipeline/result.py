"""A finished run as Python sees it. A notebook shows it as a table."""

import html
from collections import Counter
from pathlib import Path
from typing import Any

import msgspec

from opb.grading.result import result_rows
from opb.runs.folder import read_summaries
from opb.runs.opening import open_folder
from opb.runs.summary import Summary, ranking
from opb.site.run_report import ensure_report

KINDS_SHOWN = 5


class Result:
    """`path` is the run's folder, which `opb compare` and `opb leaderboard` take."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.summaries = read_summaries(path)  # by scorer
        self.summary: Summary = ranking(self.summaries) or next(iter(self.summaries.values()))

    @property
    def score(self) -> float | None:
        """From 0 to 1: the headline or, for a parser without boxes, the score on text and tables."""
        scores = (self.summary.get("headline"), self.summary.get("text_tables"), self.summary["score"])
        return next((score for score in scores if score is not None), None)

    def verdicts(self) -> list[dict[str, Any]]:
        """A dict for each test, with its `page_id`, `test_type`, `result` and `why`. pandas takes the list as it is."""
        (name,) = (name for name, summary in self.summaries.items() if summary is self.summary)
        files = sorted((self.path / name).glob("details/*.jsonl"))
        return [msgspec.json.decode(line) for file in files for line in file.read_bytes().splitlines()]

    def report(self) -> Path:
        """Write the HTML report, and return the file to open."""
        run = open_folder(self.path)
        ensure_report(run, run.dataset(), self.summaries)
        return self.path / "report" / "index.html"

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        rows = self._rows()
        width = max(len(name) for name, _ in rows)
        return "\n".join(f"{name:{width}}  {value}" for name, value in rows)

    def _repr_html_(self) -> str:
        left = 'style="text-align: left"'
        rows = (f"<tr><th {left}>{html.escape(a)}</th><td {left}>{html.escape(b)}</td></tr>" for a, b in self._rows())
        # Without these classes, a notebook takes the text between two dollar signs for a formula.
        return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(rows)}</table>'

    def _rows(self) -> list[tuple[str, str]]:
        failed = Counter(verdict["test_type"] for verdict in self.verdicts() if verdict["result"] == "fail")
        kinds = ", ".join(f"{count} {kind}" for kind, count in failed.most_common(KINDS_SHOWN))
        shown = self.path.relative_to(Path.cwd()) if self.path.is_relative_to(Path.cwd()) else self.path
        return [*result_rows(shown, self.summaries), *[("most failed", kinds)] * bool(kinds)]
