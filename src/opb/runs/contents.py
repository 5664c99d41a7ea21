"""Which files in a run's folder opb wrote. Only those are ever copied, replaced or removed."""

import filecmp
import shutil
from collections.abc import Callable, Collection
from pathlib import Path

from opb.errors import OpbError
from opb.runs.folder import METRICS, PLOT, REPORT, REPORT_STAMP, files_of, graded_folders, is_metrics, remove_grades
from opb.runs.provenance import FILE as PROVENANCE
from opb.runs.run import load_run
from opb.util.files import composed, files_under, read_file, remove_files, replacing_folder, write_file

_SINGLE_FILES = ("settings.json", "config.yaml", "server.json", PROVENANCE)
_PAGE_FOLDERS = ("records", "predictions")


def written_by_opb(folder: Path) -> Callable[[str], bool]:
    """A test for the names of the files under a folder, as it is now."""
    run = load_run(folder)
    known = {name for name in (METRICS, PLOT) if is_metrics(folder / name)}
    if run:
        pages = list(map(composed, run.settings.pages))
        known.update(_SINGLE_FILES, (f"{kind}/{page}.json" for kind in _PAGE_FOLDERS for page in pages))
    patterns = {each.name: files_of(each.name) for each in graded_folders(folder)}

    def is_ours(name: str) -> bool:
        top, _, inner = name.partition("/")
        return composed(name) in known or (top in patterns and bool(patterns[top].fullmatch(inner)))

    return is_ours


def check_free(folder: Path, page_ids: Collection[str]) -> None:
    """Refuse a folder in which a run of these pages would overwrite a file that opb did not write."""
    is_ours = written_by_opb(folder)
    for name in files_under(folder):
        top, _, inner = name.partition("/")
        is_page = top in _PAGE_FOLDERS and inner.removesuffix(".json") in page_ids and inner.endswith(".json")
        is_prediction = top == "predictions" and not (folder / "settings.json").exists()  # another tool's run
        if (name in (*_SINGLE_FILES, METRICS, PLOT) or is_page or is_prediction) and not is_ours(name):
            raise OpbError(f"{folder / name} is not opb's, and would be overwritten: move it, or give another --out")


def start_afresh(folder: Path, page_ids: Collection[str]) -> None:
    """Make way for a run of these pages. Write its settings.json first, since that says which files are opb's."""
    check_free(folder, page_ids)
    remove_run(folder)
    for kind in _PAGE_FOLDERS:
        (folder / kind).mkdir(parents=True, exist_ok=True)


def remove_run(folder: Path) -> None:
    is_ours = written_by_opb(folder)
    remove_files(folder, lambda name: name != "settings.json" and is_ours(name))
    remove_files(folder, is_ours)  # last, so that what an interruption leaves is still known to be opb's


def _copy_file(source: str, target: str) -> None:
    write_file(target, read_file(source))  # quicker than `shutil.copyfile` on small files


def copy_run(source: Path, target: Path, copy: Callable[[str, str], object] = _copy_file) -> bool:
    """Put a run in the place of the one in `target`, unless that has the same answers. Returns whether it did."""
    run = load_run(source)
    if run is None or _same(source, target, "settings.json"):
        return False
    check_free(target, run.settings.pages)
    with replacing_folder(target, written_by_opb(target)) as draft:
        for kind in _PAGE_FOLDERS:
            (draft / kind).mkdir()
        _copy_files(source, draft, written_by_opb(source), copy)
    return True


def copy_grades(source: Path, target: Path, names: Collection[str] | None = None) -> None:
    """Give `target`, which has the same answers, these graded folders of `source` or else all, and no others."""
    wanted = [folder.name for folder in graded_folders(source) if names is None or folder.name in names]
    remove_grades(target, but=wanted)
    for name in wanted:
        is_ours = files_of(name).fullmatch
        if not _same(source / name, target / name, REPORT_STAMP if name == REPORT else "summary.json"):
            if target / name not in graded_folders(target) and any(map(is_ours, files_under(target / name))):
                raise OpbError(f"{target / name} is not opb's, and would be overwritten: move it")
            with replacing_folder(target / name, is_ours) as draft:
                _copy_files(source / name, draft, is_ours, _copy_file)
    for name in (METRICS, PLOT):
        if (source / name).exists() and not _same(source, target, name):
            (target / name).unlink(missing_ok=True)  # it may be a link into DVC's cache
            shutil.copyfile(source / name, target / name)


def _copy_files(
    source: Path, target: Path, is_ours: Callable[[str], object], copy: Callable[[str, str], object]
) -> None:
    names = list(filter(is_ours, files_under(source)))
    for folder in {name.rpartition("/")[0] for name in names}:
        (target / folder).mkdir(parents=True, exist_ok=True)
    for name in names:
        copy(f"{source}/{name}", f"{target}/{name}")


def _same(one: Path, other: Path, name: str) -> bool:
    filecmp.clear_cache()  # it goes by size and time
    return bool(filecmp.cmpfiles(one, other, [name], shallow=False)[0])
