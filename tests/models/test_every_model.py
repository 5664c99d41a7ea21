"""Each model's real start script, gateway, hook, adapter and config, over loopback against a scripted engine."""

import base64
import io
import re
import shutil
import subprocess

import pytest
from models import replies
from PIL import Image

import opb
from opb.cli import main
from opb.config import files as conf_files
from opb.util import paths

SERVE = paths.shipped() / "serve"
MODELS = [name for name in conf_files.names("system") if "recipe" in conf_files.load("system", name)]
# What each family's request must hold, from the vendors' recipes: the image's size, and fields of the body.
THINKING_OFF = {"chat_template_kwargs": {"enable_thinking": False}}
EXPECTED = {
    "chandra": ((588, 896), {"temperature": 0, "top_p": 0.1, "max_tokens": 12384}),
    "surya": ((392, 588), {"temperature": 0, "top_p": 0.1, "max_tokens": 12288}),
    "qwen": ((400, 600), {"max_tokens": 8192, **THINKING_OFF}),
    "dots": ((392, 588), {"temperature": 0.1, "max_tokens": 32768}),
    "infinity": ((600, 900), THINKING_OFF),
    "hunyuan": ((1366, 2048), {"repetition_penalty": 1.08, "top_k": -1}),
    "lighton": ((800, 1200), {"temperature": 0.1, **THINKING_OFF}),
    "deepseek": ((288, 432), {"skip_special_tokens": False, "max_tokens": None}),
    "unlimited-ocr-2": ((600, 900), {"skip_special_tokens": False, "custom_logit_processor": "vendor processor"}),
    "unlimited": ((600, 900), {"vllm_xargs": {"ngram_size": 35, "window_size": 128}}),
    "olmocr": ((859, 1288), {"temperature": 0.1, "max_tokens": 8000}),
    "nanonets": ((1366, 2048), {"repetition_penalty": 1.0}),
    "granite-docling-258m": ((1366, 2048), {"skip_special_tokens": False}),
    "granite-docling-v2": ((288, 432), {"skip_special_tokens": False, "max_tokens": 16384}),
    "ovis": ((1366, 2048), {"max_tokens": 16384, **THINKING_OFF}),
    "xiaomi": ((1366, 2048), {"top_p": 0.8, **THINKING_OFF}),
    "ocria-1-layout": ((600, 901), {"max_tokens": 24576, **THINKING_OFF}),
    "ocria": ((600, 900), {"max_tokens": 24576, **THINKING_OFF}),
}
WITHOUT_LAYOUT = ("olmocr-2", "nanonets-ocr2-3b", "ovisocr", "ovisocr2", "xiaomi-ocr-0", "ocria-1")
WITHOUT_ENGINE = ("indra-ocr", "pp-structurev3", "monkeyocr")
KEEPS_FURNITURE = {
    "paddle": "'markdown_ignore_labels': []",
    "glm": "{'skip': ['image', 'footer_image'], 'text': ['text', 'footer']}",
    "minicpm": "'ignore_labels': []",
    "oxr": '{"keep_header_footer":true}',
}


def of_family(table, model):
    return next((value for family, value in table.items() if model.startswith(family)), None)


def test_every_model_has_a_folder():
    assert len(MODELS) == 36
    assert sorted(file.parent.name for file in SERVE.glob("*/Dockerfile")) == MODELS


@pytest.mark.parametrize("model", MODELS)
def test_a_page_goes_through(model, serve, page):
    server = serve(model, *replies.replies_of(model))
    system = opb.system(model, base_url=server.url)
    assert server.said.startswith(f"serving {system.weights}")
    answer = system.predict(page)

    assert (answer.error, answer.notes) == (None, [])
    assert answer.model == f"{system.weights}@{system.revision}"
    html = answer.outputs["html"]
    assert re.sub(r"<[^>]+>|[\s$]", "", html) == "TidelogPort4a&lt;bPage7"
    assert replies.TABLE in html and re.search(r"\$\$\s*a&lt;b|<math[^>]*>a&lt;b", html) and "<img" not in html
    if model in WITHOUT_LAYOUT:
        assert system.gives() == ("html",) and "blocks" not in answer.outputs
    else:
        labels = ["text", "table", "equation", "text"] if model.startswith("qwen") else replies.LABELS
        assert [block["label"] for block in answer.outputs["blocks"]] == labels
        for block, box in zip(answer.outputs["blocks"], replies.BOXES, strict=True):
            assert block["bbox"] == pytest.approx(box, abs=0.002)

    if model not in WITHOUT_ENGINE:
        check_engine_saw(model, system, **server.log())


def check_engine_saw(model, system, arguments, requests):
    request = requests[0]
    assert len(requests) == len(replies.replies_of(model))
    assert ("'use_layout_deform': True" in str(request)) == (model == "paddleocr-vl-1.8")
    if model == "ovisocr3":
        assert "vendor prompt for blocks" in str(requests[1])
    if model != "oxr-1.0":  # which is given a folder of weights
        assert arguments[arguments.index("--revision") + 1] == system.revision
        assert arguments[arguments.index("--host") + 1] == "127.0.0.1"
    assert (of_family(KEEPS_FURNITURE, model) or "") in str(request)
    if expected := of_family(EXPECTED, model):
        size, fields = expected
        assert {name: request.get(name) for name in fields} == fields
        assert request["model"] == system.weights
        *opening, message = request["messages"]
        if model.startswith("ocria"):
            assert opening == [{"role": "system", "content": "vendor prompt"}]
            [image] = message["content"]
        else:
            assert opening == [{"role": "system", "content": ""}] * (model == "hunyuanocr-1.5")
            image, text = message["content"][:: -1 if model in ("olmocr-2", "unlimited-ocr", "xiaomi-ocr-0") else 1]
            assert text["text"].endswith(system.prompt or "vendor prompt")
        assert Image.open(io.BytesIO(base64.b64decode(image["image_url"]["url"].partition(",")[2]))).size == size


def test_weights_and_revisions_are_written_once():
    files = [*SERVE.rglob("*.*"), *SERVE.glob("*/Dockerfile"), *conf_files.choices("system").values()]
    everything = "\n".join(file.read_text("utf-8") for file in files if file.is_file() and file.suffix != ".pyc")
    for model in MODELS:
        system = opb.system(model)
        configs = 2 if model.startswith(("ocria", "granite-docling-258m")) else 1  # two ways to run the same weights
        assert everything.count(system.revision) == configs
        assert len(re.findall(re.escape(system.weights) + r"\s", everything)) == configs


def test_images_and_packages_are_pinned():
    for file in SERVE.glob("*/Dockerfile"):
        assert re.match(r"FROM \S+:\S*\d", file.read_text())
    for model in MODELS:
        assert re.fullmatch(r"|[\w-]+==[\d.]+|\S+@[0-9a-f]{40}", opb.system(model).code or "")


@pytest.mark.parametrize(("linter", "files"), [("shellcheck -x", "**/*.sh"), ("hadolint", "*/Dockerfile")])
def test_lint(linter, files):
    if not shutil.which(linter.split()[0]):
        pytest.skip(f"needs {linter}")
    done = subprocess.run([*linter.split(), *SERVE.glob(files)], cwd=SERVE.parent, capture_output=True, text=True)
    assert (done.stdout, done.returncode) == ("", 0)


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_serve_prints_the_launch_of_a_fine_tuned_model(tmp_path, monkeypatch):
    config = tmp_path / "conf" / "system" / "mine.yaml"
    config.parent.mkdir(parents=True)
    config.write_text("defaults: [chandra-ocr-2, _self_]\nname: mine\nweights: us/ours\nrevision: abc\n")
    monkeypatch.chdir(tmp_path)
    printed = []
    monkeypatch.setattr("os.execvpe", lambda _, argv, env: printed.append(subprocess.check_output(argv, env=env)))
    main(["serve", "mine", "--print", "--port", "8005", "--engine-flags", "--tensor-parallel-size 2"])
    *installation, launch = printed[0].decode().splitlines()
    assert "vllm==0.33.0" in str(installation) and "chandra-ocr==0.2.0" in str(installation)
    assert "--host 127.0.0.1 --port 8005" in launch and "serve us/ours --revision abc" in launch
    assert launch.split()[-2:] == ["--tensor-parallel-size", "2"]


@pytest.mark.parametrize(("model", "message"), [("liteparse", "no served model"), ("chandra", "chandra-ocr-2")])
def test_serve_refuses_other_names(model, message):
    with pytest.raises(SystemExit, match=message):
        main(["serve", model])
