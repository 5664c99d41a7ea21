"""Opening a dataset from a folder, from the Hugging Face hub, or by the name of its config."""

import argparse
from pathlib import Path

from opb.dataset import olmocr
from opb.dataset.dataset import Dataset
from opb.dataset.files import Folder, read_text
from opb.dataset.manifest import MAX_BYTES, SUFFIXES, inner_path, read_manifest
from opb.errors import OpbError
from opb.util import paths

SAMPLE = "data/sample"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The flags by which a command names a dataset."""
    parser.add_argument(
        "--dataset", required=True, help="a folder, hf://datasets/<repo>[@revision], or sample, omni, omni-v1.0, olmocr"
    )
    parser.add_argument("--manifest", help="one of the dataset's manifests, or the path of one elsewhere")


def open_dataset(source: str, manifest: str | None = None) -> Dataset:
    """Read the manifest, and nothing else."""
    dataset, problems = open_sound_rows(source, manifest)
    if problems:
        raise OpbError("\n".join(problems))
    return dataset


def open_sound_rows(source: str, manifest: str | None = None) -> tuple[Dataset, list[str]]:
    """The dataset without its faulty rows, and one line for each of those."""
    source = str(source)
    config = _config(source)
    files = _open_files(config.get("path") or source)
    manifest = manifest or config.get("manifest") or _default_manifest(files)
    suites = olmocr.test_files(files)
    if manifest:
        manifest, path = _find_manifest(files, str(manifest))
        rows, problems = read_manifest(path)
    elif suites:
        rows, problems = olmocr.read_rows(files, suites)
    else:
        raise OpbError(
            f"{files.source}: not a dataset: it has no manifest.parquet, manifest.csv or manifest.jsonl "
            "(`opb dataset build` makes one from documents)"
        )
    layout = olmocr.OlmocrBench if rows and all(row.gt_path in suites for row in rows) else Dataset
    dataset = layout(files, manifest, rows)
    dataset.name = config.get("name") or dataset.name
    return dataset, problems


def _config(source: str) -> dict[str, str | None]:
    """The dataset config that `source` names. A folder of that name comes first."""
    if paths.resolve(source).is_dir():
        return {}
    import msgspec.yaml

    from opb.config import files as conf_files  # like the line above, it loads YAML, which a folder has no need of

    configs = conf_files.choices("dataset")
    if source not in configs:
        return {}
    try:
        config = msgspec.yaml.decode(read_text(configs[source], MAX_BYTES), type=dict[str, str | None])
    except msgspec.DecodeError as error:
        raise OpbError(f"{configs[source]}: not a dataset config: {' '.join(str(error).split())}") from error
    if not config.get("path"):
        raise OpbError(f"{configs[source]}: sets no path; give the dataset's folder instead")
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
    if len(found) > 1:
        raise OpbError(f"{files.source}: has both {found[0]} and {found[1]}; name the manifest to use")
    return found[0] if found else None


def _find_manifest(files: Folder, manifest: str) -> tuple[str, Path]:
    """Its name in the dataset, or else its absolute path; and the file."""
    try:
        name = inner_path(manifest)
    except ValueError:
        name = ""
    if name in files.names_in(name.rpartition("/")[0]):
        return name, files.fetch(name)
    path = paths.resolve(manifest)
    if not path.is_file():
        raise OpbError(f"{manifest}: no such manifest in {files.source} or in {paths.workspace()}")
    return str(path), path
