"""A Python function that takes a page's path, and returns Markdown, HTML or blocks."""

import inspect
import pkgutil
import sys
from collections.abc import Callable, Sequence
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import msgspec

from opb.document.labels import Layout
from opb.errors import OpbError
from opb.systems import markup
from opb.systems.contract import Call, Reading, System
from opb.systems.failures import PageFailed, own_traceback
from opb.util import paths, validate

EXPECTED = "expected Markdown or HTML as a str, a list of blocks, or a dict with `markdown`, `html` or `blocks`"
OVERHANG = 1.5  # a box may stick out of the page; past this, it is not in fractions of the page


class _Block(msgspec.Struct):
    label: str
    bbox: tuple[float, float, float, float]
    text: str | None = ""


class _Result(msgspec.Struct, omit_defaults=True):
    markdown: str | None = None
    html: str | None = None
    blocks: list[_Block] | None = None
    width: Annotated[float, msgspec.Meta(gt=0)] = 1  # of the page, in the unit of the boxes
    height: Annotated[float, msgspec.Meta(gt=0)] = 1


class Function(System, kw_only=True, frozen=True):
    function: str | None = None
    arguments: dict[str, Any] = {}  # noqa: RUF012 (msgspec copies it)
    batch_size: Annotated[int, msgspec.Meta(gt=0, le=4096)] | None = None
    output: Literal["markdown", "html"] = "markdown"
    watch: list[str] = []  # noqa: RUF012

    default_workers: ClassVar = 1  # each worker loads the model, and a GPU may hold only one
    outputs_vary: ClassVar = True

    def is_own(self) -> bool:
        return True

    def named_files(self) -> list[str]:
        folder, module, _ = self._target()
        values = [value for value in self.arguments.values() if isinstance(value, str)]
        return [*module_files(module, [folder]), *values, *self.watch]

    def pages_at_once(self) -> int:
        return self.batch_size or 1

    def prepare(self) -> None:
        check_watched(self.watch)

    def load(self) -> None:
        self.loaded()

    def loaded(self) -> Callable[[Any], Any]:
        return _load(*self._target(), msgspec.json.encode(self.arguments))

    def ask(self, page: Path, call: Call) -> Any:
        return self.ask_batch([page], call)[0] if self.batch_size else self._reply(self.loaded()(page))

    def ask_batch(self, pages: Sequence[Path], call: Call) -> list[Any]:
        results = self.loaded()(list(pages))
        results = list(results) if inspect.isgenerator(results) else results
        if not isinstance(results, list | tuple) or len(results) != len(pages):
            raise self._wrong(results, f"with batch_size, expected a list of {len(pages)}, one for each page")
        return list(map(self._reply, results))

    def read(self, reply: Any, request: str) -> Reading:
        result = msgspec.convert(reply, _Result)
        if result.blocks is None:
            return Reading(result.html, result.markdown)
        layout = Layout(result.width, result.height)
        for block in result.blocks:
            layout.add(block.label, block.bbox, block.text)
        if result.html is None and result.markdown is None:
            result.markdown = markup.paragraphs(*(block.text for block in result.blocks))
        return Reading(result.html, result.markdown, layout.blocks, notes=layout.notes)

    def _reply(self, returned: Any) -> Any:
        fields = {self.output: returned} if isinstance(returned, str) else returned
        fields = {"blocks": fields} if isinstance(fields, list | tuple) else fields
        try:
            plain = msgspec.to_builtins(fields, enc_hook=lambda array: array.tolist())  # numpy's and torch's
            result = msgspec.convert(plain, _Result)
        except (msgspec.ValidationError, AttributeError, TypeError) as error:
            raise self._wrong(returned, EXPECTED + f" ({error})" * isinstance(fields, dict)) from None
        if result.markdown is None and result.html is None and result.blocks is None:
            raise self._wrong(returned, EXPECTED)
        for x0, y0, x1, y1 in (block.bbox for block in result.blocks or []):
            if max(x0 / result.width, x1 / result.width, y0 / result.height, y1 / result.height) > OVERHANG:
                problem = "give fractions of the page, or return its `width` and `height` beside `blocks`"
                raise self._wrong([x0, y0, x1, y1], f"that box looks like pixels: {problem}")
        return msgspec.json.decode(msgspec.json.encode(result))

    def _wrong(self, returned: Any, problem: str) -> PageFailed:
        failure = PageFailed(f"{self.function} returned {type(returned).__name__} {returned!r:.80}; {problem}")
        failure.traceback = f"{failure}\n"
        return failure

    def _target(self) -> tuple[str, str, str]:
        """The folder to import from, the module, and the name in it."""
        module, _, name = (self.function or "").rpartition(":" if ":" in (self.function or "") else ".")
        if not module or not name or name == "py":
            raise OpbError("system.function must name a module or a file and a function in it, as in my_module:parse")
        if module.endswith(".py"):
            file = paths.resolve(module)
            return str(file.parent), file.stem, name
        return str(paths.workspace()), module, name


class LiveFunction(Function, kw_only=True, frozen=True):
    """A callable of the running program. It stays in this process, with whatever model it holds."""

    in_process: ClassVar = True

    @classmethod
    def of(cls, function: Callable[..., Any], options: dict[str, Any]) -> "LiveFunction":
        name = getattr(function, "__name__", type(function).__name__).strip("<>")
        system = validate.convert({"name": name, "function": name} | options, cls, "system.")
        vars(system)["_callable"] = _with_arguments(function, system.arguments)
        return system

    def named_files(self) -> list[str]:
        return self.watch  # an edit to its source changes nothing that is already imported

    def loaded(self) -> Callable[[Any], Any]:
        if "_callable" not in vars(self):
            raise OpbError(f"{self.name} was a function of a Python program: call opb.run with it again")
        function: Callable[[Any], Any] = vars(self)["_callable"]
        return function


def check_watched(names: list[str]) -> None:
    for name in names:
        if not paths.resolve(name).exists():
            raise OpbError(f"system.watch: {name} is not found")


def module_files(module: str, folders: list[str]) -> list[str]:
    """The files that importing or running a module begins with, found without running them."""
    files, search, parts = [], [*folders, *sys.path], module.split(".")
    for part in [*parts, "__main__"]:
        if (spec := PathFinder.find_spec(part, search)) is None:
            break
        files += [spec.origin] if spec.origin else []
        search = list(spec.submodule_search_locations or [])
    return files


@cache
def _load(folder: str, module: str, name: str, arguments: bytes) -> Callable[[Any], Any]:
    """Once in each worker."""
    sys.path[:0] = dict.fromkeys([folder, str(paths.workspace())])
    try:
        return _with_arguments(pkgutil.resolve_name(f"{module}:{name}"), msgspec.json.decode(arguments))
    except (Exception, SystemExit) as error:
        raise OpbError(f"cannot load {module}:{name}:\n{own_traceback(error).rstrip()}") from None


def _with_arguments(target: Any, arguments: dict[str, Any]) -> Callable[[Any], Any]:
    """A class takes the arguments once, and its instance takes the pages. A function takes them with each page."""
    function = target(**arguments) if inspect.isclass(target) else target
    if not callable(function):
        raise TypeError(f"{function!r:.80} is not callable")
    if inspect.iscoroutinefunction(function):
        import asyncio

        return lambda page: asyncio.run(function(page, **arguments))
    return function if inspect.isclass(target) else lambda page: function(page, **arguments)
