"""Which runs can be ranked together: complete ones, on the same pages and the same benchmark version."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from opb.analysis.current import Grader
from opb.analysis.verdicts import Verdicts, read_verdicts
from opb.dataset.dataset import Dataset
from opb.errors import OpbError
from opb.runs.folder import Run, find_runs
from opb.unit_tests.summary import RANKED
from opb.util import paths

ESTIMATE = "reference_free"


class Unranked(msgspec.Struct):
    name: str
    reason: str
    command: str  # that mends it


class Field:
    """`runs` are ranked. `unranked` is fit to publish; `advice` says the same with this machine's paths and errors."""

    def __init__(self, folders: Sequence[Path | str] = (), grader: Grader | None = None) -> None:
        self.grader = grader or Grader()
        self.summaries: dict[Run, dict[str, Any]] = {}
        self.unranked: list[Unranked] = []
        self.advice: list[str] = []
        cohorts = defaultdict(list)
        for run in _runs(folders):
            if summary := self._admit(run):
                self.summaries[run] = summary
                cohorts[summary["benchmark_version"]].append(run)  # which covers the pages too
        self.runs: list[Run] = max(cohorts.values(), key=self._claim, default=[])
        for cohort in cohorts.values():
            for run in cohort if cohort is not self.runs else []:
                self._explain(run, cohort)

    @cached_property
    def verdicts(self) -> Verdicts:
        return read_verdicts([run.path for run in self.runs])

    @property
    def dataset(self) -> Dataset | None:
        """That of the ranked runs, if it is at hand."""
        return next((self.grader.datasets[run] for run in self.runs if run in self.grader.datasets), None)

    def names(self) -> list[str]:
        """Each ranked run's system, or as much of its folder as tells two of one system apart."""
        names = [self.summaries[run]["system"] for run in self.runs]
        for depth in (1, 2):
            times = Counter(names)
            longer = ["/".join(run.path.resolve().parts[-depth:]) for run in self.runs]
            names = [name if times[name] == 1 else other for name, other in zip(names, longer, strict=True)]
        return [name if names.count(name) == 1 else f"{name} ({i})" for i, name in enumerate(names, 1)]

    def _admit(self, run: Run) -> dict[str, Any] | None:
        try:
            summary = self.grader.graded(run)
        except OpbError as error:
            unfinished = (run.path / "records").is_dir() and run in self.grader.datasets
            command = "opb resume {}" if unfinished else "opb grade {} --dataset DATASET"
            self._leave_out([run], "unfinished" if unfinished else "cannot be graded as it is", command, f" ({error})")
            return None
        if not summary["complete"]:
            reason = f"incomplete: {summary['failed']['no_answer']:,} of {summary['rows']:,} pages have no answer"
            self._leave_out([run], reason, "opb resume {}" if run.settings() else "opb grade {}")
        elif not has_ranked_tests(summary) and not (run.summary(ESTIMATE) or {}).get("pages"):
            self._leave_out([run], "its pages have no ranked tests", f"opb grade {{}} --scorer {ESTIMATE}")
        elif has_ranked_tests(summary) and summary["headline"] is summary["text_tables"] is None:
            self._leave_out([run], "it lacks the outputs that the ranked tests read", "opb intervals {}")
        else:
            return summary
        return None

    def _claim(self, cohort: list[Run]) -> tuple[bool, int, int]:
        """The cohort to rank: one known to be current, then that of the most runs, then that of the most pages."""
        return any(run in self.grader.datasets for run in cohort), len(cohort), self.summaries[cohort[0]]["rows"]

    def _explain(self, run: Run, cohort: list[Run]) -> None:
        ours, ranked = self.summaries[run], self.summaries[self.runs[0]]
        if ours["pages"] == ranked["pages"]:
            reason = f"another benchmark version: {ours['benchmark_version']}, not {ranked['benchmark_version']}"
            self._leave_out([run], reason, "opb grade {} --dataset DATASET")
        else:
            counts = [f"{summary['rows']:,} of {summary['dataset']['name']}" for summary in (ours, ranked)]
            peers = [run, *(other for other in cohort if other != run)]
            self._leave_out(peers, f"other pages: {counts[0]}, not the {counts[1]}", "opb leaderboard {} --out DIR")

    def _leave_out(self, runs: list[Run], reason: str, command: str, detail: str = "") -> None:
        """The first of `runs` is left out. The command takes them all."""
        name = runs[0].path.resolve().name
        self.unranked.append(Unranked(name, reason, command.format(shlex.join(map(public_path, runs)))))
        self.advice.append(f"{name}: {reason}{detail}. Run: {command.format(shlex.join(str(r.path) for r in runs))}")


def has_ranked_tests(summary: dict[str, Any]) -> bool:
    return any(family in RANKED for family in summary["families"])


def public_path(run: Run) -> str:
    """The run's folder, without a word of where it lies on this machine."""
    path = run.path.resolve()
    return f"runs/{path.name}" if path.parent.name == "runs" else path.name


def _runs(folders: Sequence[Path | str]) -> list[Run]:
    runs = [Run(Path(folder)) for folder in folders] or find_runs(paths.resolve("runs"))
    if not runs:
        raise OpbError("there are no runs under runs/: make one with `opb run`, or name folders of predictions")
    if missing := [run.path for run in runs if not run.path.is_dir()]:
        raise OpbError(f"{missing[0]}: no such folder")
    return list({run.path.resolve(): run for run in runs}.values())
