"""Opening a folder as the kind that it is."""

from pathlib import Path

from opb.errors import OpbError
from opb.runs.folder import OutputFolder
from opb.runs.prediction_files import PredictionFolder
from opb.runs.run import load_run

CURRENT = "current"  # in a folder of runs: the one being made, or a copy of the last that was kept


def open_folder(path: Path) -> OutputFolder:
    if not path.is_dir():
        raise OpbError(f"{path}: no such folder")
    return load_run(path) or PredictionFolder(path)


def folders_in(runs: Path) -> list[Path]:
    """The kept runs and the folders of predictions in a folder of runs."""
    found = sorted(runs.iterdir()) if runs.is_dir() else []
    return [path for path in found if path.is_dir() and path.name != CURRENT and not path.name.startswith(".")]
