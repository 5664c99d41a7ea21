"""Stand-ins for the vendors' packages and repositories, as files. A pipeline asks the engine for its whole result.

They show that a hook works if the vendor's code is as we read it. test_vendor_packages.py checks that reading.
"""

ASK = """
import json, os, urllib.request
from types import SimpleNamespace

def ask(url, **call):
    assert url.startswith(os.environ["OPB_ENGINE_URL"])
    request = urllib.request.Request(os.environ["OPB_ENGINE_URL"], json.dumps(call, default=str).encode())
    return json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request))

def scripted():
    with open(os.environ["SCRIPT"]) as script:
        return json.load(script)[0]
"""

PACKAGES = {
    "stand_in.py": ASK,
    "chandra/prompts.py": "PROMPT_MAPPING = {'ocr_layout': 'vendor prompt'}",
    "infinity_parser2/__init__.py": "import torch",
    "infinity_parser2/prompts.py": "PROMPT_DOC2JSON = 'vendor prompt'",
    "olmocr/prompts.py": "def build_no_anchoring_v4_yaml_prompt(): return 'vendor prompt'",
    "docstrange/__init__.py": "import torch",
    "docstrange/pipeline/nanonets_processor.py": "class Processor:\n def extract(self):\n  prompt = 'vendor prompt'",
    "sglang/launch_server.py": "import os, runpy; runpy.run_path(os.environ['ENGINE'], run_name='__main__')",
    "sglang/srt/sampling/custom_logit_processor.py": """
class DeepseekOCRNoRepeatNGramLogitProcessor:
    to_str = staticmethod(lambda: 'vendor processor')
""",
    "mineru_vl_utils/post_process.py": "def json2md(blocks): return '\\n\\n'.join(b['content'] or '' for b in blocks)",
    "mineru_vl_utils/__init__.py": """
from stand_in import ask

class MinerUClient:
    def __init__(self, backend, server_url, use_tqdm):
        self.two_step_extract = lambda image: ask(server_url, size=image.size)
""",
    "paddleocr.py": """
from stand_in import SimpleNamespace, ask, scripted

class PaddleOCRVL:
    def __init__(self, **options):
        self.options = options

    def predict(self, page, **options):
        result = ask(self.options["vl_rec_server_url"], **self.options, **options)
        return [SimpleNamespace(json={"res": result}, markdown={"markdown_texts": result["markdown"]})]

class PPStructureV3:
    def __init__(self, device):
        pass

    def predict(self, page, markdown_ignore_labels):
        result = scripted()
        return [SimpleNamespace(json={"res": result}, markdown={"markdown_texts": result["markdown"]})]
""",
    "magic_pdf/model/custom_model.py": "def MonkeyOCR(config): pass",
    "magic_pdf/model/doc_analyze_by_custom_model_llm.py": "doc_analyze_llm = None",
    "magic_pdf/data/data_reader_writer.py": "FileBasedDataWriter = str",
    "magic_pdf/data/dataset.py": """
from stand_in import SimpleNamespace, json, scripted

def apply(analyze, MonkeyOCR_model, pred_abandon):
    page = scripted()
    result = SimpleNamespace(get_middle_json=lambda: json.dumps(page), get_markdown=lambda folder: page["markdown"])
    return SimpleNamespace(get_infer_res=lambda: [page], pipe_ocr_mode=lambda writer, MonkeyOCR_model: result)

ImageDataset = PymuDocDataset = lambda content: SimpleNamespace(apply=apply)
""",
    "ocria_grounding/pdf.py": "def page_words(*args, dpi): return [{'text': 'Tide', 'box': [1, 2, 3, 4]}]",
    "ocria_grounding/__init__.py": """
import huggingface_hub
from stand_in import ask, os

load = load_detector = str
huggingface_hub.snapshot_download = lambda name, revision: name

def ground_layout(model, detector, image, answer, words):
    return ask(os.environ["OPB_ENGINE_URL"], size=image.size, words=words)
""",
    "glmocr/config.yaml": """
pipeline:
  layout: {label_task_mapping: {text: [text], skip: [image], abandon: [footer, footer_image]}}
  result_formatter: {label_visualization_mapping: {text: [text], image: [image]}}
""",
    "glmocr/__init__.py": """
import logging, pathlib, yaml
from stand_in import SimpleNamespace, ask

class GlmOcr:
    def __init__(self, config_path, mode, model, ocr_api_host, ocr_api_port):
        self.url = f"http://{ocr_api_host}:{ocr_api_port}"
        self.call = {"mode": mode, **yaml.safe_load(pathlib.Path(config_path).read_text())["pipeline"]["layout"]}

    def parse(self, page):
        result = ask(self.url, **self.call)
        logging.getLogger("glmocr.pipeline").warning(result.get("log", ""))
        return SimpleNamespace(markdown_result=result["markdown"], json_result=[result["blocks"]])
""",
    "nemotron_parse/inference.py": """
from stand_in import ask

class GenerationError(Exception):
    stage = "fullpage"

class DocumentParser:
    def __init__(self, url, model):
        self.url = url

    def parse(self, image, **options):
        result = ask(self.url, **options)
        if "raw_out" in result:
            error = GenerationError("no usable generation")
            error.response = result
            raise error
        return result
""",
    "minicpmvocr/layouts/download.py": "def ensure_layout_model(folder): return folder",
    "minicpmvocr/__init__.py": """
import json, pathlib
from stand_in import SimpleNamespace, ask

def load_config(path, overrides):
    return overrides | {"_meta": {"result_json_dir": overrides["run"]["run_root"]}}

def create_layout_detector(config):
    return SimpleNamespace(start=lambda: None)

def pipelined_run(config, resources):
    result = ask(config["engine"]["server_url"], **json.loads(pathlib.Path(config["prompt"]["prompt_map"]).read_text()))
    folder = pathlib.Path(config["_meta"]["result_json_dir"])
    folder.mkdir()
    (folder / "page.json").write_text(json.dumps(result))
""",
    "indra_ocr.py": """
import json, os, pathlib, time
from stand_in import SimpleNamespace

def convert(page, max_pages):
    [result] = json.loads(pathlib.Path(os.environ["SCRIPT"]).read_bytes())
    if result == "crash":
        os._exit(1)
    if result == "hang":
        time.sleep(60)
    yield 0, SimpleNamespace(**result)

def load(threads, dpi, mode, furniture):
    return SimpleNamespace(convert=convert, page_scale=lambda page: dpi / 72)
""",
}

REPOSITORIES = {
    "dots_mocr/utils/prompts.py": "dict_promptmode_to_prompt = {'prompt_layout_all_en': 'vendor prompt'}",
    "inference/utils/tasks.py": "TASK_PROMPTS = {'layout_parse': 'vendor prompt'}",
    "src/reference_free_ocr_metric/ocr/qwen_client.py": "import torch\n_DEFAULT_PROMPT = 'vendor prompt'",
    "evaluation_pipeline/e2e_img2md.py": "import torch\nPROMPTS = {'document': ('vendor ' 'prompt')}",
    "docker/allinone_entrypoint.py": PACKAGES["sglang/launch_server.py"],
    "scripts/install.sh": 'uv venv "$(dirname "$0")/../.venv-vllm"',
}

# The programs that a start script calls. They install nothing, and reach no network.
PROGRAMS = {
    "uv": """[ "$1" = venv ] || exit 0
for folder; do :; done
mkdir -p "$folder/lib/python/site-packages"
ln -sfn "$STAND_INS/environment" "$folder/bin"
""",
    "curl": "",
    "tar": 'cp -R "$STAND_INS/repositories/." "$4"',
}
ENVIRONMENT = {
    "python": '[ "$2" = pip ] || exec "$REAL_PYTHON" "$@"',
    "vllm": 'exec "$REAL_PYTHON" -S "$ENGINE" "$@"',
    "hf": """mkdir -p "$6/reference/parse_3_5"
touch "$6/tokenizer_config.json" "$6/reference/parse_3_5/inference.constraints.txt"
mkdir -p "$6/prompts"
printf 'vendor prompt' | tee "$6/prompt.txt" > "$6/prompts/document_markdown.txt"
printf 'vendor prompt for blocks' > "$6/prompts/document_structured.txt"
printf '```python\\nask("Extract all readable " + "vendor prompt")\\n```' > "$6/README.md"
""",
}


def write_all(root):
    scripts = {"programs": PROGRAMS, "environment": ENVIRONMENT}
    for folder, files in ({"packages": PACKAGES, "repositories": REPOSITORIES} | scripts).items():
        for name, text in files.items():
            file = root / folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("#!/bin/sh\n" + text if folder in scripts else text)
            file.chmod(0o755)
