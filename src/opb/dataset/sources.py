"""Opening a dataset from a folder, from the Hugging Face hub, or by the name of its config."""

from pathlib import Path
from typing import Any

import msgspec

from opb.dataset import olmocr, omnidocbench
from opb.dataset.dataset import Dataset
from opb.dataset.files import Folder
from opb.dataset.manifest import SUFFIXES, inner_path, read_manifest
from opb.errors import OpbError
from opb.util import paths

SAMPLE = "data/sample"


class Location(msgspec.Struct):
    """A dataset that has been found, and not yet read."""

    files: Folder
    manifest: str | None  # its name in the dataset, or else its absolute path
    name: str

    @property
    def key(self) -> tuple[str, str | None]:
        """The same for any two ways of naming one dataset."""
        return self.files.source, self.manifest

    def open(self) -> Dataset:
        """Read the manifest, and nothing else."""
        dataset, problems = self.open_sound_rows()
        if problems:
            raise OpbError("\n".join(problems))
        return dataset

    def open_sound_rows(self) -> tuple[Dataset, list[str]]:
        """The dataset without its faulty rows, and one line for each of those."""
        dataset, problems = self._read()
        dataset.name = self.name
        return dataset, problems

    def _read(self) -> tuple[Dataset, list[str]]:
        files, manifest = self.files, self.manifest
        if manifest and manifest.lower().endswith(".json"):
            records, rows, problems = omnidocbench.read_records(files, manifest)
            return omnidocbench.OmniDocBench(files, manifest, rows, records), problems
        suites = olmocr.test_files(files)
        if manifest:
            rows, problems = read_manifest(Path(manifest) if Path(manifest).is_absolute() else files.fetch(manifest))
        elif suites:
            rows, problems = olmocr.read_rows(files, suites)
        else:
            raise OpbError(
                f"{files.source}: not a dataset: it has no manifest.parquet, manifest.csv or manifest.jsonl "
                "(`opb dataset build` makes one from documents)"
            )
        if len({row.gt_path for row in rows}) == 1 and omnidocbench.is_gold(files, rows[0].gt_path):
            records, _, faults = omnidocbench.read_records(files, rows[0].gt_path)
            return omnidocbench.OmniDocBench(files, manifest, rows, records), problems + faults
        layout = olmocr.OlmocrBench if rows and all(row.gt_path in suites for row in rows) else Dataset
        return layout(files, manifest, rows), problems


def open_dataset(source: str, manifest: str | None = None) -> Dataset:
    return locate(source, manifest).open()


def locate(source: str, manifest: str | None = None) -> Location:
    source = str(source)
    config = _config(source)
    path, manifest = str(config.get("path") or source), manifest or config.get("manifest")
    if path.lower().endswith(".json") and (gold := paths.resolve(path)).is_file():  # OmniDocBench's: it lists the pages
        path, manifest = str(gold.parent), manifest or gold.name
    files = _open_files(path)
    manifest = manifest or _default_manifest(files)
    return Location(files, manifest and _find_manifest(files, str(manifest)), config.get("name") or files.name)


def _config(source: str) -> dict[str, Any]:
    """The dataset config that `source` names. A folder of that name comes first."""
    if paths.resolve(source).is_dir() or source.lower().endswith(".json"):
        return {}
    from opb.config import files as conf_files  # it loads YAML, which a folder has no need of

    if source not in conf_files.choices("dataset"):
        return {}
    config = conf_files.resolved(conf_files.load("dataset", source), "dataset")
    if not config.get("path"):
        raise OpbError(f"{conf_files.choices('dataset')[source]}: sets no path; give the dataset's folder instead")
    return config


def _open_files(source: str) -> Folder:
    if source.startswith("hf:"):
        from opb.dataset.hub import Hub

        return Hub(source)
    folder = paths.resolve(source)
    if source == SAMPLE and not folder.exists():
        folder = paths.shipped() / SAMPLE
    if folder.is_file():
        raise OpbError(f"{folder}: a file; give the dataset's folder, and a manifest's name separately")
    if not folder.is_dir():
        from opb.config import files as conf_files

        names = sorted(conf_files.choices("dataset").keys() - {"folder"})
        raise OpbError(f"{folder}: no such folder; give a folder, hf://datasets/<repo> or one of {', '.join(names)}")
    return Folder(folder)


def _default_manifest(files: Folder) -> str | None:
    found = [name for name in files.names_in() if name.lower().removeprefix("manifest") in SUFFIXES]
    found = [name for name in found if name.lower().endswith(".parquet")] or found
    if not found and not olmocr.test_files(files):
        found = [name for name in files.names_in() if omnidocbench.is_gold(files, name)]
    if len(found) > 1:
        raise OpbError(f"{files.source}: has both {found[0]} and {found[1]}; name the manifest to use")
    return found[0] if found else None


def _find_manifest(files: Folder, manifest: str) -> str:
    """Its name in the dataset, or else its absolute path."""
    try:
        name = inner_path(manifest)
    except ValueError:
        name = ""
    if name in files.names_in(name.rpartition("/")[0]):
        return name
    path = paths.resolve(manifest)
    if not path.is_file():
        raise OpbError(f"{manifest}: no such manifest in {files.source} or in {paths.workspace()}")
    return str(path)
