"""`provenance.json`: where a kept run came from. It varies between machines, so it is no part of DVC's outs."""

from pathlib import Path

import msgspec

from opb.runs.records import read_json
from opb.util.files import write_json

FILE = "provenance.json"


class Provenance(msgspec.Struct):
    made: str  # in UTC
    opb: str | None  # its version
    commit: str | None
    uncommitted: list[str]  # tracked files that differed from the commit
    experiment: str | None
    dataset: str
    dataset_revision: str | None  # the hub's commit, or the hash in the dataset's .dvc file


def read_provenance(run: Path) -> Provenance | None:
    """None for a run of release 0.1.0."""
    return read_json(run / FILE, Provenance)


def write_provenance(run: Path, provenance: Provenance) -> None:
    write_json(run / FILE, provenance)
