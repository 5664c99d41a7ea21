"""Any program that turns a page file into Markdown or HTML."""

import errno
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

from opb import pages
from opb.errors import OpbError
from opb.systems.contract import MAX_REPLY_BYTES, Call, Reading, System
from opb.systems.failures import PageFailed, out_of_room
from opb.systems.function import check_watched, module_files
from opb.util import paths
from opb.util.hashing import file_hashes

SPARE_SECONDS = 0.25  # to end the program before the run ends the worker that started it


class Command(System, kw_only=True, frozen=True):
    command: str | list[str | int | float] | None = None
    output: Literal["markdown", "html"] = "markdown"
    watch: list[str] = []  # noqa: RUF012 (msgspec copies it)

    def gives(self) -> tuple[str, ...]:
        return ("html",)

    def arguments(self) -> list[str]:
        """The command's words, split as a shell would split them. No shell ever runs."""
        try:
            words = shlex.split(self.command) if isinstance(self.command, str) else list(map(str, self.command or []))
        except ValueError as error:
            raise OpbError(f"system.command: {error}") from None
        words = list(map(_into_snapshot, words))
        return words if not words or any("{page}" in word for word in words) else [*words, "{page}"]

    def identity(self, request: str) -> dict[str, Any]:
        """With the program and the files that the command names, so that an edit to a script asks again."""
        words = self.arguments()
        modules = [name.replace(".", "/") for flag, name in pairwise(words) if flag == "-m"]
        named = [paths.workspace() / word.rpartition("=")[2] for word in [*words, *(f"{name}.py" for name in modules)]]
        files = [file for file in [*named, *self._program(words)] if os.path.isfile(file)]  # noqa: PTH113 (never raises)
        for name in [*self.watch, *modules]:
            files += _files_in(paths.resolve(name))
        return super().identity(request) | {"files": file_hashes(files)}

    def is_own(self) -> bool:
        return True

    def named_files(self) -> list[str]:
        words = self.arguments()
        modules = (name for flag, name in pairwise(words) if flag == "-m")
        files = [file for module in modules for file in module_files(module, [str(paths.workspace())])]
        inner = (part for word in words for part in re.split(r"""[\s=;,()'"]+""", word))  # as in `sh -c "..."`
        return [*map(str, self._program(words)), *files, *words, *inner, *self.watch]

    def prepare(self) -> None:
        words = self.arguments()
        if not words:
            raise OpbError("system.command is not set: give the program to run, such as `python parse.py`")
        if not self._program(words):
            raise OpbError(f"system.command: {words[0]} is not found, or is not executable")
        if shell_words := {"|", ">", "<", "&&", ";"}.intersection(words):
            raise OpbError(f"system.command runs without a shell, so `{min(shell_words)}` belongs in a script")
        check_watched(self.watch)

    def ask(self, page: Path, call: Call) -> Any:
        with tempfile.TemporaryDirectory(prefix="opb-") as name:
            folder, words = Path(name), self.arguments()
            # The copy's name is safe in any command, and its suffix is true to its content.
            copy = shutil.copyfile(page, folder / f"page.{pages.media_type(page).partition('/')[2]}")
            result = folder / ("result.md" if self.output == "markdown" else "result.html")
            filled = [word.replace("{page}", str(copy)).replace("{output}", str(result)) for word in words[1:]]
            call.start_clock()
            _run([*map(str, self._program(words)), *filled], folder, call.seconds_left() - SPARE_SECONDS)
            if not any("{output}" in word for word in words):
                result = folder / "stdout"
            if not result.is_file():
                raise PageFailed("the command did not write its {output} file")
            _check_size(result)
            return result.read_text(encoding="utf-8-sig", errors="replace")

    def read(self, reply: Any, request: str) -> Reading:
        return Reading(html=reply) if self.output == "html" else Reading(markdown=reply)

    def _program(self, words: list[str]) -> list[Path]:
        """The program that the first word names, if there is one: on the PATH, or else in the workspace."""
        found = words and (shutil.which(words[0]) or shutil.which(paths.resolve(words[0])))
        return [Path(found).absolute()] if found else []


def _into_snapshot(word: str) -> str:
    """A queued experiment runs in a copy of the workspace, where a path must lead to what it meant."""
    live, (flag, equals, name) = paths.live_workspace(), word.rpartition("=")
    if paths.workspace() != live and name.startswith(("../", f"{live}{os.sep}")):
        return f"{flag}{equals}{paths.resolve(name)}"
    return word


def _files_in(path: Path) -> list[Path]:
    return [file for file in sorted([path, *path.rglob("*")]) if file.is_file() and "__pycache__" not in file.parts]


def _check_size(file: Path) -> None:
    if file.stat().st_size > MAX_REPLY_BYTES:
        raise PageFailed(f"the command wrote more than the limit of {MAX_REPLY_BYTES:,} bytes", "unusable")


def _run(arguments: list[str], folder: Path, seconds: float) -> None:
    deadline, out, err = time.monotonic() + seconds, folder / "stdout", folder / "stderr"
    with out.open("wb") as stdout, err.open("wb") as stderr:
        process = subprocess.Popen(
            arguments,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            cwd=paths.workspace(),
            start_new_session=True,
        )
    try:
        while process.poll() is None:
            if time.monotonic() > deadline:
                raise PageFailed("the command did not end in time", "timeout")
            _check_size(out)
            _check_size(err)
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.05)
    finally:
        _end(process)
    said = err.read_bytes().decode(errors="replace").strip()
    said = said if len(said) < 3000 else said[-3000:].split(maxsplit=1)[-1]  # half a key could not be taken out
    full = os.strerror(errno.ENOSPC)
    # On a full disk a program may lose the end of its output, and its complaint too.
    if shutil.disk_usage(folder).free < 10_000 or (process.returncode and full in said):
        raise out_of_room(str(folder.parent), full)
    if process.returncode:
        failure = PageFailed(f"the command ended with status {process.returncode}: {' '.join(said.split())}")
        failure.traceback = f"{said}\n" * (len(said) > 400)
        raise failure


def _end(process: subprocess.Popen[bytes]) -> None:
    """End the program and all that it started."""
    import psutil

    if process.poll() is None:
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()
        process.kill()
    if hasattr(os, "killpg"):  # those whose parent has gone are found by their group alone
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
