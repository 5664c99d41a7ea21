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
from opb.pipeline.current import claimed_by_dvc, dvc_launchers, working_on
from opb.pipeline.job import RUNS, Job
from opb.pipeline.snapshot import link_untracked_files
from opb.runs.folder import clear_grades
from opb.runs.opening import CURRENT
from opb.util.process import tune_process

Step = Callable[[Job], None]
DECIDE_ANSWERS = ("system", "dataset", "rows")


def main(
    stage: Step,
    *,
    standalone: Step | None = None,
    continues_run: bool = False,
    prepare: Callable[[Path], None] = lambda params: None,
) -> None:
    """Run `stage` under DVC, after `prepare` has seen the params file. Else run `standalone`, if there is one.

    Without DVC, a stage that `continues_run` starts from the config of runs/current.
    """
    parser = argparse.ArgumentParser(description=sys.modules[stage.__module__].__doc__)
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="such as system=tesseract rows.sample=5")
    parser.add_argument("--params", type=Path, help="read a composed config instead, as under DVC")
    parser.add_argument("--cfg", choices=["job"], help="print the composed config, and run nothing")
    args = parser.parse_intermixed_args()
    if args.params and args.overrides:
        parser.error("give --params or overrides, not both")
    tune_process()
    current, is_last = RUNS / CURRENT, stage.__name__ == "report"

    def settings() -> Config:
        if args.params:
            return config.from_params(args.params)
        return _run_config(current, args.overrides) if continues_run else config.from_overrides(args.overrides)

    with exit_on_error():
        if args.cfg:
            print(settings().to_yaml(), end="")
        elif not args.params:
            with working_on(current):
                (standalone or stage)(Job(settings()))
        else:
            with working_on(current), claimed_by_dvc(current, last_stage=is_last):
                try:
                    link_untracked_files()
                    prepare(args.params)
                    stage(Job(settings()))
                except BaseException:
                    if not is_last:
                        clear_grades(current)  # DVC would leave the last run's scores beside this run's params
                    raise


def watch_dvc() -> Callable[[], None]:
    """A check that fails once DVC is gone. Killing DVC, or a queued experiment, leaves its stage running."""
    import psutil

    folder, launchers = Path.cwd(), dvc_launchers()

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
