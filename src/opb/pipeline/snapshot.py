"""A queued or temporary experiment runs in a snapshot, which holds only what git and DVC track."""

from pathlib import Path

from opb.pipeline.git import git
from opb.util import paths
from opb.util.files import write_atomic

OWN_TO_EACH = (".dvc", "runs", "data/index", "dvc.lock")


def link_untracked_files() -> None:
    """Link in the rest, such as a script or weights that were never added, so that a command finds them by name."""
    here, live = paths.workspace(), paths.live_workspace()
    done = here / "runs" / ".linked"
    if here == live or done.exists():
        return
    write_atomic(done, b"")
    for name in map(Path, filter(None, git("ls-files", "--others", "--directory", "-z").split("\0"))):
        is_own = name.name in ("__pycache__", ".gitignore") or any(map(name.is_relative_to, OWN_TO_EACH))
        is_tracked = name.suffix == ".dvc" or Path(f"{name}.dvc").exists()
        if not (is_own or is_tracked):
            _link(live / name, here / name)


def _link(source: Path, target: Path) -> None:
    if source == paths.live_workspace() / "data":  # the pipeline writes data/index, which must stay in the snapshot
        for each in source.iterdir():
            if each.name != "index" and each.suffix != ".dvc":
                _link(each, target / each.name)
    elif not (target.exists() or target.is_symlink()):
        target.parent.mkdir(parents=True, exist_ok=True)
        target.symlink_to(source, source.is_dir())
