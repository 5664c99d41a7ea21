"""The hooks and configs against the vendors' real packages, which are installed without their dependencies:

uv pip install --no-deps --python-version 3.12 --target DIR $(sed -n 's/^code: \\(.*==.*\\)/\\1/p' conf/system/*.yaml)
VENDOR_PACKAGES=DIR pytest tests/models/test_vendor_packages.py
"""

import ast
import os
import random
import runpy
from pathlib import Path

import pytest

import opb
from opb.document import loops
from opb.util import paths

VENDOR = Path(os.environ.get("VENDOR_PACKAGES", ""))
SERVE = paths.shipped() / "serve"
pytestmark = pytest.mark.skipif("VENDOR_PACKAGES" not in os.environ, reason="VENDOR_PACKAGES is not set")


@pytest.fixture
def hook(monkeypatch):
    monkeypatch.syspath_prepend(VENDOR)
    monkeypatch.syspath_prepend(SERVE)
    return lambda model: runpy.run_path(str(SERVE / model / "hook.py"))


def definition(file, dotted_name):
    node = ast.parse((VENDOR / file).read_bytes())
    for name in dotted_name.split("."):
        node = [child for child in node.body if getattr(child, "name", None) == name][-1]
    return node


@pytest.mark.parametrize(
    ("model", "called", "file", "defined"),
    [
        ("mineru2.5-pro", "MinerUClient", "mineru_vl_utils/mineru_client.py", "MinerUClient.__init__"),
        ("mineru2.5-pro", "two_step_extract", "mineru_vl_utils/mineru_client.py", "MinerUClient.two_step_extract"),
        ("mineru2.5-pro", "json2md", "mineru_vl_utils/post_process/json2markdown.py", "json2md"),
        ("paddleocr-vl-1.6", "PaddleOCRVL", "paddleocr/_pipelines/paddleocr_vl.py", "PaddleOCRVL.__init__"),
        ("paddleocr-vl-1.6", "predict", "paddleocr/_pipelines/paddleocr_vl.py", "PaddleOCRVL.predict"),
        ("glm-ocr", "GlmOcr", "glmocr/api.py", "GlmOcr.__init__"),
        ("glm-ocr", "parse", "glmocr/api.py", "GlmOcr.parse"),
        ("indra-ocr", "indra_ocr.load", "indra_ocr/__init__.py", "load"),
        ("indra-ocr", "convert", "indra_ocr/document.py", "Converter.convert"),
        ("indra-ocr", "page_scale", "indra_ocr/document.py", "Converter.page_scale"),
    ],
)
def test_a_hooks_call_fits_the_real_signature(model, called, file, defined):
    tree = ast.parse((SERVE / model / "hook.py").read_bytes())
    [call] = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(called)]
    signature = definition(file, defined).args
    positional = [argument.arg for argument in signature.args if argument.arg != "self"]
    given = {*positional[: len(call.args)], *(keyword.arg for keyword in call.keywords)}
    assert len(call.args) <= len(positional)
    assert set(positional[: len(positional) - len(signature.defaults)]) <= given
    # Paddle hands `device` on to the arguments that all its pipelines share.
    shared = (
        {"device"} if '"device"' in (VENDOR / "paddleocr/_common_args.py").read_text() and "addle" in file else set()
    )
    assert given <= {*positional, *(argument.arg for argument in signature.kwonlyargs), *shared}


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("chandra-ocr-2", "data-bbox"),
        ("infinity-parser2-pro", "category"),
        ("olmocr-2", "is_rotation_valid"),
        ("nanonets-ocr2-3b", "<page_number>"),
    ],
)
def test_a_prompt_is_imported(hook, model, words):
    assert words in hook(model)["prompt"]()


def test_glm_abandons_no_label(hook):
    config = hook("glm-ocr")["keeping_furniture"]()
    assert "abandon" not in config and config.count("- footer\n") == 2


def test_indras_revision_is_its_packages():
    assert f'HF_REVISION = "{opb.system("indra-ocr").revision}"' in (VENDOR / "indra_ocr/models.py").read_text()


def test_loops_are_told_as_chandra_tells_them():
    theirs = runpy.run_path(str(VENDOR / "chandra/model/util.py"))["detect_repeat_token"]
    chance = random.Random(0)
    verdicts = set()
    for _ in range(500):
        unit, tail = ("".join(chance.choices("abc<>", k=chance.choice([0, 1, 2, 5, 13, 60, 260]))) for _ in range(2))
        text = "start" + unit * chance.randrange(20) + tail
        verdict = theirs(text) or theirs(text, cut_from_end=50)
        assert loops.is_looping(text) == verdict
        verdicts.add(verdict)
    assert verdicts == {True, False}
