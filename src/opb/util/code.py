"""The hash of what source code does. Comments, docstrings, layout and the version of Python do not change it."""

import ast
import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from opb.util.hashing import digest, save_to_cache
from opb.util.paths import cache_dir

PACKAGE = Path(__file__).parents[1]
SOURCES = (".py", ".js", ".json", ".typ")

_COMMENT_LINE = re.compile(rb"^[ \t]*(?://.*|/\*(?s:.*?)\*/[ \t]*)?\n", re.MULTILINE)  # in JavaScript and Typst


def source_files(names: Iterable[str | Path]) -> list[Path]:
    """The source in these files and folders. A relative name starts at opb's package."""
    found = []
    for path in (PACKAGE / name for name in names):
        found += [path] * (path.suffix in SOURCES)
        for folder, inner, files in os.walk(path):
            inner[:] = sorted(set(inner) - {"__pycache__"})
            found += [Path(folder, file) for file in sorted(files) if file.endswith(SOURCES) and file[0] != "."]
    return list(dict.fromkeys(found))


def code_digest(files: Iterable[Path]) -> str:
    """Parsing is slow, so the result is kept as bytecode is: next to the code, if that is writable."""
    sources = [(file.name, file.read_bytes().replace(b"\r\n", b"\n")) for file in files]
    cache = PACKAGE / "__pycache__" if os.access(PACKAGE, os.W_OK) else cache_dir()
    saved = cache / "code-digests" / digest(*(part for source in sources for part in source))
    with suppress(OSError):
        return saved.read_text()
    result = digest(*(_meaning(name, content) for name, content in sources))
    save_to_cache(saved, result.encode())
    return result


def with_own_imports(file: Path) -> list[Path]:
    """A module of the user's, and those that it imports in turn, less installed packages and opb."""
    installed = [
        PACKAGE,
        *map(Path, [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.USER_SITE or PACKAGE]),
    ]
    folders = [Path(folder).absolute() for folder in sys.path]
    files = [file.absolute()]
    for importer in files:
        for module in _imported(importer, [importer.parent, *folders]):
            if module not in files and not any(map(module.is_relative_to, installed)):
                files.append(module)
    return files


def _imported(file: Path, folders: list[Path]) -> Iterator[Path]:
    """The files that an import statement anywhere in this one may load."""
    try:
        nodes = ast.walk(ast.parse(file.read_bytes()))
    except (SyntaxError, ValueError):
        return
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, base = getattr(node, "level", 0), getattr(node, "module", None)
            for alias in node.names:
                parts = [*(base.split(".") if base else []), *alias.name.split(".")]
                for folder in file.parents[level - 1 : level] if level else folders:
                    for stem in (folder.joinpath(*parts[: n + 1]) for n in range(len(parts))):
                        yield from filter(Path.is_file, (stem.with_suffix(".py"), stem / "__init__.py"))


def _meaning(name: str, content: bytes) -> bytes:
    if name.endswith(".py"):
        with suppress(SyntaxError, ValueError):
            words: list[str] = []
            _write(ast.parse(content), words)
            return "\0".join(words).encode()
    return content if name.endswith(".min.js") else _COMMENT_LINE.sub(b"", content)


def _write(node: Any, words: list[str]) -> None:
    """Unlike `ast.dump`, this leaves out empty fields, which each release of Python adds more of."""
    kind = type(node)
    if kind is ast.Name:
        words.append(node.id)
    elif kind is ast.Constant:
        words.append(ascii(node.value))
    elif kind is ast.JoinedStr and node.values and getattr(node.values[-1], "value", None) == "":
        _write(ast.JoinedStr(node.values[:-1]), words)  # early releases of 3.12 end some f-strings so
    elif kind is list:
        for item in node:
            if not (type(item) is ast.Expr and type(item.value) is ast.Constant):  # a docstring
                _write(item, words)
    elif isinstance(node, ast.AST):
        words.append(kind.__name__)
        for field, value in ast.iter_fields(node):
            if value and field != "ctx":
                words.append(field)
                _write(value, words)
        words.append(")")
    else:
        words.append(str(node))
