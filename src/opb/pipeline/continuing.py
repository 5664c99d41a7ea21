"""Jobs that go on from a run: to finish it, or to bring it to today's dataset."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from opb.config import loader as config
from opb.dataset.dataset import Dataset
from opb.errors import OpbError
from opb.pipeline.job import Job
from opb.runs.opening import CURRENT, folders_in
from opb.runs.outdated import Change, lineage, what_changed
from opb.runs.run import Run, load_run


def continued(run: Run, overrides: Sequence[str]) -> Job:
    """On the same pages it takes the run's place. On others it is a new run, and the old one stays."""
    own, settings = (config.from_file(run.path / "config.yaml", each) for each in ([], overrides))
    path = run.path.resolve()
    job = Job(settings, path.parent, resuming=run)
    changed = [key for key in ("dataset", "rows") if getattr(settings, key) != getattr(own, key)]
    if job.identities != run.settings.identities:
        changed.append("system")  # its options, or a prompt or a package that was upgraded
    if changed:
        raise OpbError(f"`{changed[0]}` is not as it was for this run, so this would be another run: use `opb run`")
    if path.name != CURRENT and job.page_hashes == run.settings.pages:
        job.kept_as = path
    return job


def runs_in(folder: Path) -> list[Run]:
    """The kept runs that can be read, the latest first."""
    runs: list[Run] = []
    for path in folders_in(folder):
        with suppress(OpbError):
            runs += filter(None, [load_run(path)])
    return sorted(runs, key=lambda run: -(run.path / "settings.json").stat().st_mtime)


def latest_of_each(runs: Sequence[Run]) -> Iterator[tuple[Run, Change | OpbError | None]]:
    """For each system and dataset, a run that is up to date, or else the first with what has changed since."""
    datasets: dict[tuple[str, str | None], Dataset] = {}
    best: dict[str, tuple[Run, Change | OpbError | None]] = {}
    for run in runs:
        change: Change | OpbError | None
        try:
            location = run.locate_dataset()
            dataset = datasets[location.key] = datasets.get(location.key) or location.open()
            change = what_changed(run, dataset)
        except OpbError as error:
            change = error
        key = lineage(run)
        if key not in best or (best[key][1] and not change):
            best[key] = run, change
    yield from best.values()
