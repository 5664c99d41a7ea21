"""Pinned hashes: a dataset's `SHA256SUMS`, in the format of `sha256sum`."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from opb.dataset.files import Folder, read_text
from opb.dataset.manifest import MAX_BYTES
from opb.errors import OpbError
from opb.util.files import composed, write_atomic

FILE = "SHA256SUMS"

_LINE = re.compile(r"([0-9a-fA-F]{64}) [ *]?(?:\./)?(.+)")


def problems(files: Folder, needed: Sequence[str], optional: Iterable[str]) -> list[str]:
    """If the dataset has pins, one line for each file that is not as pinned. An optional file may have no pin."""
    pinned = _read(files)
    if pinned is None:
        return []
    names = list(dict.fromkeys([*needed, *(name for name in optional if composed(name) in pinned)]))
    try:
        hashes = files.hashes(names)
    except OpbError as error:
        return [str(error)]
    return [
        f"{files.source}/{name}: "
        f"{'differs from its hash in' if composed(name) in pinned else 'is not pinned in'} {FILE}; "
        "if that is meant, run `opb check --pin`"
        for name, sha256 in zip(names, hashes, strict=True)
        if pinned.get(composed(name)) != sha256
    ]


def write(files: Folder, names: Sequence[str]) -> Path:
    """Pin these files as they are now. The pins of other manifests' files stay."""
    if files.revision:
        raise OpbError(f"{files.source}: only a folder can be pinned; a commit pins its files already")
    pinned = {name: sha256 for name, sha256 in (_read(files) or {}).items() if files.has_file(name)}
    pinned |= zip(map(composed, names), files.hashes(names), strict=True)
    on_disk = {files.path(name).relative_to(files.root).as_posix(): sha256 for name, sha256 in pinned.items()}
    write_atomic(files.root / FILE, "".join(f"{on_disk[name]}  {name}\n" for name in sorted(on_disk)).encode())
    return files.root / FILE


def _read(files: Folder) -> dict[str, str] | None:
    if FILE not in files.names_in():
        return None
    path = files.fetch(FILE)
    pinned = {}
    for number, line in enumerate(read_text(path, MAX_BYTES).split("\n"), 1):
        if match := _LINE.fullmatch(line):
            pinned[composed(match[2])] = match[1].lower()
        elif line.strip():
            raise OpbError(f"{path}, line {number}: not a SHA-256 hash followed by a path")
    return pinned
