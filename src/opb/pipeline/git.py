"""Reading the workspace's git repository."""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from opb.util import paths


class Version(NamedTuple):
    """A file as some commit has it."""

    commit: str
    path: str
    content: bytes


def git(*arguments: str, given: str = "") -> str:
    """Nothing, if git has no such thing or there is no git."""
    return _output(arguments, given).decode(errors="surrogateescape")


def read_files(names: Sequence[str]) -> Iterator[bytes | None]:
    """The content of each blob or `commit:path`, or None if there is none. One process reads them all."""
    output, start = _output(["cat-file", "--batch"], "".join(f"{name}\n" for name in names)), 0
    for _ in names:
        end = output.find(b"\n", start)
        size = output[start:end].rpartition(b" ")[2]
        start = end + 1 + (int(size) + 1 if size.isdigit() else 0)
        yield output[end + 1 : start - 1] if size.isdigit() else None


def history(*patterns: str) -> list[Version]:
    """Every content that these files ever had on any branch, tag or experiment, newest first."""
    flags = ["--all", "--full-history", "--diff-merges=first-parent", "--raw", "--no-abbrev", "--no-renames"]
    log = git("-c", "core.quotePath=false", "log", *flags, "--relative", "--format=%H", "--", *patterns)
    found: dict[str, tuple[str, str]] = {}
    commit = ""
    for line in filter(None, log.splitlines()):
        if line.startswith(":"):
            change, _, path = line.partition("\t")
            found.setdefault(change.split()[3], (commit, path))
        else:
            commit = line
    contents = zip(found.values(), read_files(list(found)), strict=True)
    return [Version(*place, content) for place, content in contents if content]


def _output(arguments: Sequence[str], given: str) -> bytes:
    with suppress(FileNotFoundError):
        command, folder = ["git", *arguments], paths.live_workspace()
        done = subprocess.run(command, cwd=folder, input=given.encode(errors="surrogateescape"), capture_output=True)
        return b"" if done.returncode else done.stdout
    return b""
