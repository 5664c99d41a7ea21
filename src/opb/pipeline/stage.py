"""What the five stages share: how one is started, from DVC or with Hydra overrides."""

import argparse
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from opb.config import loader as config
from opb.config.schema import Config
from opb.errors import OpbError, exit_on_error
from opb.pipeline.job import RUNS, Job
from opb.pipeline.keeping import working_on
from opb.pipeline.snapshot import link_untracked_files
from opb.runs.folder import clear_grades
from opb.runs.opening import CURRENT

Step = Callable[[Job], None]
DECIDE_ANSWERS = ("system", "dataset", "rows")


def main(stage: Step, *, standalone: Step | None = None, continues_run: bool = False) -> None:
    """Run `stage`, or `standalone` if there is one and DVC did not start it.

    Without DVC, a stage that `continues_run` starts from the config of runs/current.
    """
    parser = argparse.ArgumentParser(description=sys.modules[stage.__module__].__doc__)
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="such as system=tesseract rows.sample=5")
    parser.add_argument("--params", type=Path, help="read a composed config instead, as under DVC")
    args = parser.parse_args()
    if args.params and args.overrides:
        parser.error("give --params or overrides, not both")
    current = RUNS / CURRENT
    with exit_on_error(), working_on(current):
        if not args.params:
            settings = _run_config(current, args.overrides) if continues_run else config.from_overrides(args.overrides)
            return (standalone or stage)(Job(settings))
        try:
            if stage.__name__ == "fetch":
                link_untracked_files()
            stage(Job(config.from_params(args.params)))
        except BaseException:
            if stage.__name__ != "report":
                clear_grades(current)  # DVC would leave the last run's scores beside this run's params
            raise


def watch_dvc() -> Callable[[], None]:
    """A check that fails once DVC is gone. Killing DVC, or a queued experiment, leaves its stage running."""
    import psutil

    folder = Path.cwd()
    launchers = []
    with suppress(psutil.Error):
        parents = psutil.Process().parents()
        launchers = next((parents[: n + 1] for n, parent in enumerate(parents) if "dvc" in str(parent.cmdline())), [])

    def check() -> None:
        with suppress(psutil.NoSuchProcess):
            if folder.exists() and all(parent.status() != psutil.STATUS_ZOMBIE for parent in launchers):
                return
        raise OpbError("DVC was stopped, so nothing more is asked")

    return check


def _run_config(run: Path, overrides: list[str]) -> Config:
    """The run's own config, with what the overrides say of grading. They may repeat its system, but not change it."""
    if not (run / "settings.json").exists():
        raise OpbError(f"{run} has no answers yet: run `python -m opb.predict` first")
    own = config.from_file(run / "config.yaml")
    if not overrides:
        return own
    asked = config.from_overrides(overrides)
    keys = {override.lstrip("+~").replace("=", ".").partition(".")[0] for override in overrides}
    for key in keys.intersection(DECIDE_ANSWERS):
        if getattr(asked, key) != getattr(own, key):
            raise OpbError(f"{run} was made with another `{key}`: run `python -m opb.predict` with it first")
    return msgspec.structs.replace(own, **{key: getattr(asked, key) for key in keys})
