"""A team's runs: sharing them under results/, and bringing shared and committed runs under runs/.

Each shared run is one archive with a .dvc file of its own, named by its content, so two people's never conflict.
"""

import hashlib
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import yaml

from opb.config.dataset_dep import dataset_revision, dvc_files
from opb.errors import OpbError
from opb.grading.ensure import ensure_graded
from opb.inference.store import Store
from opb.pipeline import dvc
from opb.pipeline.current import locked
from opb.pipeline.fingerprints import questions
from opb.pipeline.git import git
from opb.pipeline.job import RUNS
from opb.pipeline.keeping import keep, mark_adopted, settings_md5
from opb.pipeline.known_runs import RESULTS, SETTINGS, Card, SharedRun, in_results
from opb.runs.contents import written_by_opb
from opb.runs.folder import REPORT, read_summaries
from opb.runs.opening import folders_in
from opb.runs.outdated import lineage, rows_setting, rows_today, what_changed
from opb.runs.run import Run, load_run
from opb.runs.summary import ranking
from opb.util import paths
from opb.util.files import files_under, write_atomic

IGNORED = b"/*.zip\n"  # the same in every clone, where DVC would add a line for each archive


def share(runs: Sequence[Run]) -> Iterator[str]:
    """Track each run with DVC in the place of its forerunners, and push it with the dataset that it was graded on."""
    dvc.project_root()
    datasets = sorted({str(file) for run in runs for file in dvc_files(run.settings.dataset.source)})
    if datasets and dvc.differ_from_disk(datasets):
        folder = datasets[0].removesuffix(".dvc")
        raise OpbError(f"{folder} is not as {datasets[0]} says: `dvc add {folder}` records an edit")
    cards = [_card(run) for run in runs]
    ignore = Path(RESULTS, ".gitignore")
    if IGNORED not in (lines := ignore.read_bytes() if ignore.exists() else b""):
        write_atomic(ignore, IGNORED + lines)
    before = in_results()
    files = []
    for run, card in zip(runs, cards, strict=True):
        same = next((shared for shared in before if shared.card == card), None)
        files.append(Path(same.where) if same else _archive(run, card))
        yield f"{run.name}: {'already shared' if same else 'shared'} as {files[-1].as_posix()}"
    if new := [str(file.with_suffix("")) for file in files if file.as_posix() not in {each.where for each in before}]:
        dvc.dvc("add", *new)
    if dvc.has_remote():
        dvc.dvc("push", *map(str, files), *datasets)
    for shared in before:
        if shared.card and shared.card.lineage in {card.lineage for card in cards} and Path(shared.where) not in files:
            Path(shared.where).unlink()
            Path(shared.where).with_suffix("").unlink(missing_ok=True)
            yield f"{shared.where} is replaced"
    pushed = "" if dvc.has_remote() else "There is no DVC remote yet: add one, then `dvc push`. "
    yield f"{pushed}Next: git add {' '.join([RESULTS, *datasets])} && git commit && git push"


def collect(shared_runs: Sequence[SharedRun]) -> Iterator[tuple[SharedRun, Path | None, bool]]:
    """Keep each under runs/, and its replies in the store. Yields where it is kept, and whether that is new."""
    runs = paths.live_workspace() / RUNS
    known = {settings_md5(folder): folder for folder in folders_in(runs) if (folder / SETTINGS).is_file()}
    yield from ((shared, known[shared.md5], False) for shared in shared_runs if shared.md5 in known)
    new = [shared for shared in shared_runs if shared.md5 not in known]
    with dvc.objects([md5 for shared in new for md5 in shared.outs.values()]) as objects:
        for shared in new:
            with tempfile.TemporaryDirectory() as folder:
                if not shared.copy_to(Path(folder), objects) or (run := load_run(Path(folder))) is None:
                    yield shared, None, False
                    continue
                Store().adopt(run.path, run.settings.pages)
                mark_adopted(shared.md5)
                kept = runs / run.name
                with locked(kept):
                    if is_better := _coverage(kept) < max(_coverage(run.path), 0):
                        keep(run, kept, shared.commit)
                yield shared, kept, is_better


def pull_shared() -> list[Path]:
    """The team's runs as folders under runs/, with their datasets pulled."""
    dvc.project_root()
    shared_runs = in_results()
    if not shared_runs:
        raise OpbError(f"nothing is shared under {RESULTS}/ yet: `opb share RUN` does that")
    datasets = {str(file) for shared in shared_runs if shared.card for file in dvc_files(shared.card.dataset.source)}
    if datasets and dvc.has_remote():
        dvc.dvc("pull", *sorted(datasets))
    folders = []
    for shared, kept, _ in collect(shared_runs):
        if kept is None:
            raise OpbError(f"{shared.where} is neither in DVC's cache nor on its remote: it needs a `dvc push`")
        folders.append(kept)
    return list(dict.fromkeys(folders))


def _card(run: Run) -> Card:
    dataset, origin = run.dataset(), run.settings.dataset
    if change := what_changed(run, dataset):
        raise OpbError(f"{run.path} was made before its dataset had {change}: `opb update` brings it up to date")
    is_tracked = origin.revision or dvc_files(origin.source) or git("ls-files", "--", origin.source)
    if Path(origin.source).is_absolute() or not is_tracked:
        raise OpbError(
            f"{run.path}: no clone would find its dataset, {origin.source}. "
            "Keep that in the workspace, `dvc add` it, and name it by a relative path"
        )
    summary = ranking(ensure_graded(run, dataset, partial=False))
    assert summary is not None
    return Card(
        run=run.name,
        lineage=lineage(run),
        headline=None if summary.get("headline") is None else round(100 * (summary["headline"] or 0), 1),
        version=summary["benchmark_version"],
        pages=len(run.settings.pages),
        rows=rows_setting(run),
        dataset=origin,
        dataset_revision=dataset_revision(origin.source),
        questions=questions(dataset, rows_today(run, dataset)),
        scorer=summary["scorer_version"],
        identities=run.settings.identities,
        settings_md5=settings_md5(run.path),
    )


def _archive(run: Run, card: Card) -> Path:
    """Returns its .dvc file, which `dvc add` completes."""
    names = sorted(filter(written_by_opb(run.path), files_under(run.path)))
    with tempfile.TemporaryFile() as draft:
        with zipfile.ZipFile(draft, "w") as archive:
            for name in names:
                if not name.startswith(f"{REPORT}/"):  # it is large, and made again from the rest
                    archive.writestr(zipfile.ZipInfo(name), (run.path / name).read_bytes(), zipfile.ZIP_DEFLATED)
        draft.seek(0)
        content = draft.read()
    file = Path(RESULTS, f"{run.name}-{hashlib.sha256(content + msgspec.json.encode(card)).hexdigest()[:6]}.zip")
    write_atomic(file, content)
    stub = {"outs": [{"path": file.name, "hash": "md5"}], "meta": msgspec.to_builtins(card)}
    write_atomic(Path(f"{file}.dvc"), yaml.safe_dump(stub, sort_keys=False, allow_unicode=True).encode())
    return Path(f"{file}.dvc")


def _coverage(run: Path) -> float:
    summary = ranking(read_summaries(run))
    return summary["coverage"] if summary else -1
