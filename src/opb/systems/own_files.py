"""What a user's own parser is made of, as far as its source shows: its code, its data and its variables."""

import ast
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from opb.util import paths
from opb.util.code import with_own_imports
from opb.util.hashing import digest

CODE = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".lua", ".r", ".jl", ".go", ".java")
WEIGHTS = (".safetensors", ".pt", ".pth", ".bin", ".ckpt", ".onnx", ".gguf", ".h5", ".npz", ".traineddata")
MOST_FILES = 3000  # that are watched in folders
# A quoted text or, as in a shell script, a word with a dot or a slash.
NAME = re.compile(r"""(?=["']([^"'\n]{1,300})["'])|(?<![\w.~/-])([\w~-]*+[./][\w./-]{1,300})""")
READING_METHODS = ("read", "translate", "cost", "credits", "estimate", "worst_case")


@dataclass
class OwnFiles:
    code: list[Path] = field(default_factory=list)
    data: list[Path] = field(default_factory=list)
    in_folders: list[Path] = field(default_factory=list)  # of those that it names, which it may also write to
    variables: set[str] = field(default_factory=set)  # of the environment, set and named in the code

    def code_digest(self, without_reading: bool) -> str:
        """`without_reading` leaves out the methods with which an adapter reads a reply, since they cannot change it."""
        sources = (_asking_half(file) if without_reading else file.read_bytes() for file in self.code)
        return digest(*sources)


def own_files(names: Iterable[str | Path], ignored: Sequence[Path] = ()) -> OwnFiles:
    """Start from these files and folders, and follow imports and the paths that the code spells out."""
    workspace, found = paths.workspace(), OwnFiles()
    sys.path += {str(workspace)}.difference(sys.path)  # where `with_own_imports` looks
    ignored = [folder.resolve() for folder in (*ignored, paths.store_dir(), paths.cache_dir())]
    queue = [_path(workspace, name) for name in map(str, names) if name]
    seen: set[Path] = set()
    imported: set[Path] = set()
    for candidate in queue:
        if not os.path.exists(candidate) or (path := candidate.resolve()) in seen:  # noqa: PTH110 (never raises)
            continue
        seen.add(path)
        if any(map(path.is_relative_to, ignored)) or path.parts[1:2] in [("dev",), ("proc",), ("sys",)]:
            continue
        if path.is_dir():
            if len(path.parts) > 2 and not any(each.is_relative_to(path) for each in (workspace, Path.home())):
                found.in_folders += islice(_files_in(candidate, ignored), MOST_FILES - len(found.in_folders))
        elif (source := _source(path)) is None:
            found.data += [candidate] if path.is_file() else []
        else:
            found.code.append(candidate)
            found.variables |= os.environ.keys() & set(re.findall(r"\b[A-Z][A-Z0-9_]{2,}\b", source))
            if candidate not in imported and (path.suffix == ".py" or "python" in source.partition("\n")[0]):
                imported.update(modules := with_own_imports(candidate))
                queue += modules
            queue += _named_in(source, candidate)
    return found


def _named_in(source: str, file: Path) -> Iterator[Path]:
    for name in dict.fromkeys(quoted or bare for quoted, bare in NAME.findall(source)):
        if re.search(r"\w", name):
            beside = _path(file.parent, name.lstrip("/"))  # "/model" may follow a variable with the script's folder
            yield from (_path(paths.workspace(), name), beside, Path(f"{beside}{file.suffix}"))


def _path(folder: Path, name: str) -> Path:
    return folder / os.path.expanduser(name.replace("\0", ""))  # noqa: PTH111 (never raises)


def _files_in(folder: Path, ignored: Sequence[Path]) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        kept = (name for name in folders if not name.startswith((".", "__")) and Path(parent, name) not in ignored)
        folders[:] = sorted(kept)
        yield from filter(Path.is_file, (Path(parent, name) for name in sorted(names) if not name.startswith(".")))


def _source(file: Path) -> str | None:
    with suppress(OSError):
        if file.is_file() and file.stat().st_size < 1_000_000:
            content = file.read_bytes()
            if file.suffix.lower() in CODE or content.startswith(b"#!"):
                return content.decode(errors="replace")
    return None


def _asking_half(file: Path) -> bytes:
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return file.read_bytes()
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef) and any(getattr(part, "name", "") in ("ask", "submit") for part in node.body):
            node.body = [part for part in node.body if getattr(part, "name", "") not in READING_METHODS]
    return ast.unparse(tree).encode(errors="replace")
