"""Importing what may be missing: an optional extra, or the user's own module."""

import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from opb.errors import OpbError
from opb.util import paths


def missing_extra(extra: str, package: str | None) -> OpbError:
    return OpbError(
        f"the package {package} is missing. It comes with opb's extra `{extra}`: in opb's checkout, "
        f'run `uv sync --inexact --extra {extra}` or `pip install ".[{extra}]"`'
    )


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Around the import of something that this extra installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise missing_extra(extra, error.name) from None


def import_target(target: str) -> Any:
    """The object of a dotted name. A module in the working directory is found, as `python -m` would find it."""
    if not target.startswith("opb."):
        sys.path += [folder for folder in map(str, (Path.cwd(), paths.workspace())) if folder not in sys.path]
    try:
        return pkgutil.resolve_name(target)
    except (ImportError, AttributeError, ValueError) as error:
        raise OpbError(f"cannot import {target}: {error}") from error
