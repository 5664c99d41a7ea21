"""Read a vendor's prompt from its source, where importing it would pull in the vendor's whole parser."""

import ast
import os
import re
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any


def in_package(package: str, file: str, name: str) -> Any:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(package)
    return _literal(Path(spec.origin).parent / file, name)


def in_repository(file: str, name: str) -> Any:
    return _literal(Path(os.environ["OPB_CODE_DIR"], file), name)


def beside_weights(file: str) -> str:
    return Path(os.environ["OPB_WEIGHTS_DIR"], file).read_text("utf-8")


def in_model_card(opening: str) -> str:
    """The text that begins with these words, in the card's Python examples."""
    for example in re.findall(r"(?s)```python\n(.*?)```", beside_weights("README.md")):
        with suppress(SyntaxError):
            for text in map(_joined, ast.walk(ast.parse(example))):
                if text.strip().startswith(opening):
                    return text.strip()
    raise LookupError(f"the model card has no prompt that begins with {opening!r}")


def _joined(node: ast.AST) -> str:
    if isinstance(node, ast.BinOp):
        return _joined(node.left) + _joined(node.right)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _literal(file: Path, name: str) -> Any:
    """What the file first assigns to the name, at any depth."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name:
            return ast.literal_eval(node.value)
    raise LookupError(f"{file} assigns nothing to {name}")
