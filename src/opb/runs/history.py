"""`history/` in a kept run: its grades under each earlier benchmark version."""

from pathlib import Path

from opb.runs.folder import OutputFolder, read_summary
from opb.runs.opening import CURRENT
from opb.runs.run import Run
from opb.util.files import link_or_copy, replacing_folder

HISTORY = "history"
_KEPT_FILES = ("summary.json", "scores.jsonl", "verdicts.parquet", "inputs.json")


def remember_grades(run: OutputFolder, scorer: str, new_version: str) -> None:
    """Before a scorer's grades are replaced by those of `new_version`."""
    stored = read_summary(run.path / scorer)
    if not isinstance(run, Run) or run.path.name == CURRENT or not stored or "benchmark_version" not in stored:
        return
    if (version := stored["benchmark_version"]) != new_version and version.isalnum():
        target = run.path / HISTORY / f"{scorer}-{version}-{_answers(run)}"
        with replacing_folder(target, _KEPT_FILES.__contains__) as draft:
            for name in _KEPT_FILES:
                if (run.path / scorer / name).exists():
                    link_or_copy(run.path / scorer / name, draft / name)


def earlier_grades(run: Run, scorer: str) -> dict[str, Path]:
    """The folders of these same answers' grades, by version, the latest last."""
    folders = sorted(run.path.glob(f"{HISTORY}/{scorer}-*-{_answers(run)}"), key=lambda each: each.stat().st_mtime_ns)
    return {folder.name.split("-")[-2]: folder for folder in folders}


def _answers(run: Run) -> str:
    return (run.settings.answers or "none")[:6]
