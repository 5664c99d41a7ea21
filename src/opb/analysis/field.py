"""Which runs can be ranked together: complete ones, on the same pages and the same benchmark version."""

import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec

from opb.analysis.graded import Datasets, GradedRun, bring_all_up_to_date
from opb.analysis.names import names_of
from opb.analysis.verdicts import Verdicts, read_verdicts
from opb.dataset.dataset import Dataset
from opb.errors import OpbError
from opb.grading.grader import Incomplete
from opb.runs.folder import OutputFolder
from opb.runs.opening import folders_in, open_folder
from opb.runs.outdated import Change, lineage, what_changed
from opb.runs.run import Run
from opb.runs.summary import Summary
from opb.util import paths

ESTIMATE = "reference_free"


class Field(msgspec.Struct, frozen=True):
    """The runs and folders of predictions to rank; none means all under runs/.

    `dataset` is that of the folders of predictions, and of runs whose own has moved.
    """

    folders: Sequence[Path | str] = ()
    dataset: str | None = None
    manifest: str | None = None


class Unranked(msgspec.Struct):
    name: str
    reason: str
    command: str  # that mends it


class Cohort:
    """`runs` are ranked. `unranked` is fit to publish; `advice` says the same with this machine's paths and errors."""

    def __init__(
        self,
        graded: Sequence[GradedRun],
        ungraded: Mapping[Path, OpbError] | None = None,
        outdated: Mapping[Path, Change] | None = None,
    ) -> None:
        self.unranked: list[Unranked] = []
        self.advice: list[str] = []
        for path, change in (outdated or {}).items():
            self._leave_out([path], f"made before the dataset had {change}", "opb update")
        for path, error in (ungraded or {}).items():
            if isinstance(error, Incomplete) and (path / "records").is_dir():
                self._leave_out([path], "unfinished", "opb resume {}", f" ({error})")
            else:
                self._leave_out([path], "cannot be graded as it is", "opb grade {} --dataset DATASET", f" ({error})")
        by_version = defaultdict(list)
        for run in filter(self._admits, graded):
            by_version[run.summary["benchmark_version"]].append(run)  # which covers the pages too
        self.runs: list[GradedRun] = max(by_version.values(), key=_claim, default=[])
        for others in by_version.values():
            for run in others if others is not self.runs else []:
                self._explain(run, others)

    @cached_property
    def verdicts(self) -> Verdicts:
        return read_verdicts(self.runs)

    @property
    def dataset(self) -> Dataset | None:
        """That of the ranked runs, if it is at hand."""
        return next((run.dataset for run in self.runs if run.dataset), None)

    def names(self) -> list[str]:
        return names_of([run.folder for run in self.runs])

    def _admits(self, run: GradedRun) -> bool:
        summary, path = run.summary, run.folder.path
        if not summary["complete"]:
            reason = f"incomplete: {summary['failed']['no_answer']:,} of {summary['rows']:,} pages have no answer"
            self._leave_out([path], reason, "opb resume {}" if isinstance(run.folder, Run) else "opb grade {}")
        elif not has_ranked_tests(summary) and ESTIMATE not in run.extra_scorers:
            self._leave_out([path], "its pages have no ranked tests", f"opb grade {{}} --scorer {ESTIMATE}")
        elif has_ranked_tests(summary) and summary["headline"] is summary["text_tables"] is None:
            self._leave_out([path], "it lacks the outputs that the ranked tests read", "opb intervals {}")
        else:
            return True
        return False

    def _explain(self, run: GradedRun, its_like: list[GradedRun]) -> None:
        ours, ranked = run.summary, self.runs[0].summary
        if ours["page_set"] == ranked["page_set"]:
            reason = f"another benchmark version: {ours['benchmark_version']}, not {ranked['benchmark_version']}"
            self._leave_out([run.folder.path], reason, "opb grade {} --dataset DATASET")
        else:
            counts = [f"{summary['rows']:,} of {summary['dataset']['name']}" for summary in (ours, ranked)]
            peers = [each.folder.path for each in sorted(its_like, key=lambda other: other is not run)]
            self._leave_out(peers, f"other pages: {counts[0]}, not the {counts[1]}", "opb leaderboard {} --out DIR")

    def _leave_out(self, runs: list[Path], reason: str, command: str, detail: str = "") -> None:
        """The first of `runs` is left out. The command takes them all."""
        name = runs[0].resolve().name
        self.unranked.append(Unranked(name, reason, command.format(shlex.join(map(public_path, runs)))))
        self.advice.append(f"{name}: {reason}{detail}. Run: {command.format(shlex.join(map(str, runs)))}")


def grade_field(field: Field) -> Cohort:
    """Bring every run's grades up to date, and choose those to rank."""
    datasets = Datasets(field.dataset, field.manifest)
    folders, graded, ungraded = [], [], {}
    for path in _paths(field.folders):
        try:
            folders.append(open_folder(path))
        except OpbError as error:
            ungraded[path] = error
    outdated = _outdated(folders, datasets)
    if field.folders and len(outdated) == len(folders):  # named on purpose, so ranked on the pages that they have
        outdated = {run: change for run, change in outdated.items() if change.replaced}
    folders = [folder for folder in folders if folder not in outdated]
    for folder, result in zip(folders, bring_all_up_to_date(folders, datasets), strict=True):
        if isinstance(result, OpbError):
            ungraded[folder.path] = result
        else:
            graded.append(result)
    succeeded = {lineage(run.folder) for run in graded if outdated and isinstance(run.folder, Run)}
    return Cohort(graded, ungraded, {run.path: why for run, why in outdated.items() if lineage(run) not in succeeded})


def _outdated(folders: Sequence[OutputFolder], datasets: Datasets) -> dict[Run, Change]:
    found = {}
    for folder in folders:
        with suppress(OpbError):  # a dataset that is not at hand is dealt with in grading
            if isinstance(folder, Run) and (change := what_changed(folder, datasets.of(folder))):
                found[folder] = change
    return found


def has_ranked_tests(summary: Summary) -> bool:
    return any(family in summary["ranked_families"] for family in summary["families"])


def public_path(run: Path) -> str:
    """The run's folder, without a word of where it lies on this machine."""
    path = run.resolve()
    return f"runs/{path.name}" if path.parent.name == "runs" else path.name


def _claim(runs: list[GradedRun]) -> tuple[bool, int, int]:
    """The runs to rank: those known to be current, then the most runs, then those with the most pages."""
    return any(run.dataset for run in runs), len(runs), runs[0].summary["rows"]


def _paths(folders: Sequence[Path | str]) -> list[Path]:
    found = [Path(folder) for folder in folders] or folders_in(paths.resolve("runs"))
    if not found:
        raise OpbError("there are no runs under runs/: make one with `opb run`, or name folders of predictions")
    if missing := [path for path in found if not path.is_dir()]:
        raise OpbError(f"{missing[0]}: no such folder")
    return list({path.resolve(): path for path in found}.values())
