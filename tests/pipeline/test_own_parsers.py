"""A user's own parser: a function, an endpoint or a program, which is never scored on stale answers."""

import json
import threading
from pathlib import Path

import pytest
from models.engine import Engine
from models.engine import completion as engine_reply
from pipeline.support import TEXT, completion, draw_page

import opb as api
from opb.inference.watch import Watch
from opb.inference.workers import end_workers

BLOCK = {"label": "text", "bbox": [10, 10, 90, 20], "text": TEXT}
SCRIPT = """. ./lib/helper.sh
echo x >> calls
[ -e stop ] && [ $(wc -l < calls) -ge 3 ] && exit 1
echo $FIRST $(cat model/weights.txt)
"""


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)


def calls():
    count = len(Path("calls").read_text().split())
    write("calls", "")
    return count


@pytest.fixture(autouse=True)
def no_report(monkeypatch):
    monkeypatch.setattr("opb.pipeline.steps.ensure_report", lambda *_, **__: None)


@pytest.fixture
def program(opb, dataset, monkeypatch):
    monkeypatch.setattr("opb.systems.command.Command.in_process", True)  # a worker takes a second to start
    for name, text in {"parse.sh": SCRIPT, "lib/helper.sh": "FIRST=harbour", "model/weights.txt": "dues"}.items():
        write(name, text)
    return ["run", "system=command", "system.command=sh parse.sh", f"dataset={dataset}", "workers=1"]


@pytest.fixture
def engine():
    with Engine([engine_reply(TEXT)], models=[{"id": "mine", "root": "/checkpoints/1"}]) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_new_run_asks_again_and_keeps_the_old_one(opb, program):
    opb(*program)
    write("model/weights.txt", "dues paid")
    opb(*program)
    assert (opb.summary()["headline"], calls()) == (0.5, 12)
    opb(*program, "ask_again=false")
    assert (opb.summary()["headline"], calls(), len(list(Path("runs").glob("command-*")))) == (0.5, 0, 2)
    write("lib/helper.sh", "FIRST=port")
    opb(*program, "ask_again=false")
    assert (opb.summary()["headline"], calls()) == (0, 6)


@pytest.mark.parametrize(
    ("change", "asked"),
    [({}, 4), ({"model/weights.txt": "fees"}, 6), ({"lib/helper.sh": "FIRST=port"}, 6)],
)
def test_an_unfinished_run_resumes_unless_its_parser_changed(opb, program, change, asked):
    write("stop", "")
    assert "has stopped working" in opb(*program, fails=True)
    Path("stop").unlink()
    calls()
    for name, text in change.items():
        write(name, text)
    assert f"{asked} to ask" in opb(*program)
    assert calls() == asked + (asked < 6)  # in this process, one page is also asked again as a check


def test_a_finished_run_is_asked_again_only_if_its_pages_changed(opb, program, dataset):
    opb(*program)
    run = Path("runs", opb.summary()["run"])
    opb("resume", run)
    assert calls() == 6
    draw_page(dataset / "pages/p3.png", 99)
    opb("resume", run)
    assert calls() == 6


def test_a_script_that_is_edited_during_the_run_stops_it(opb, program):
    write("parse.sh", "echo x >> calls; [ $(wc -l < calls) = 2 ] && echo '# edit' >> parse.sh; echo harbour dues paid")
    assert "parse.sh changed during the run" in opb(*program, fails=True)
    assert len(list(Path("runs/current/records").iterdir())) == 1


def test_what_a_parser_is_made_of(opb, monkeypatch):
    monkeypatch.setenv("MY_CHECKPOINT", "1")
    write("run.sh", 'python -u tool/main.py "$1"')
    write("tool/main.py", "import os, helper; os.environ['MY_CHECKPOINT']; load('net'); save('out'); log('.')")
    for name in ("tool/helper.py", "net/model.safetensors", "out/p0.md", "unrelated.py"):
        write(name, "")
    watch = Watch(api.system("command", command="sh -c 'sh run.sh {page}'").system)
    assert {name for name in watch.snapshot.files if not name.startswith("/")} == {
        *("run.sh", "tool/main.py", "tool/helper.py", "net/model.safetensors", "out/p0.md")
    }
    assert watch.own.variables == {"MY_CHECKPOINT"} and watch.changed_file() is None
    write("out/p0.md", "its own output")
    assert watch.changed_file() is None
    write("net/model.safetensors", "trained on")
    assert watch.changed_file() == "net/model.safetensors"


def test_a_parser_that_may_pay_a_vendor_is_asked_again_only_on_request(opb, program, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    write("lib/helper.sh", "FIRST=harbour; : $OPENAI_API_KEY")
    opb(*program)
    opb(*program)
    write("lib/helper.sh", "FIRST=port; : $OPENAI_API_KEY")
    assert "ask_again=true" in opb(*program, fails=True)
    assert calls() == 6


def test_asking_a_paid_system_again_resumes_and_loses_nothing(opb, paid, server):
    opb("run", *paid)
    first = opb.summary()["run"]
    server.script = lambda n: (402, {}) if n == 10 else completion("<p>newer</p>")
    opb("run", *paid, "ask_again=true", "workers=1", fails=True)
    opb("run", *paid, "ask_again=true")
    second = opb.summary()["run"]
    opb("resume", f"runs/{second}")
    opb("run", *paid)
    assert (server.calls, opb.summary()["run"], opb.summary()["headline"]) == (13, second, 0)
    assert opb.summary(first)["headline"] == 0.5


def test_a_function_loads_once_and_a_bad_page_fails_alone_in_its_batch(opb, dataset):
    source = """
class Parser:
    def __init__(self, text):
        open("loads", "a").write("x")
        self.text = text

    def __call__(self, pages):
        open("batches", "a").write(str(len(pages)))
        return [self.text if page.stem != "p1" else {}["oops"] for page in pages]
"""
    write("models/mine.py", source)
    options = ["system.function=models/mine.py:Parser", f"system.arguments.text={TEXT}", "system.batch_size=3"]
    opb("run", "system=function", *options, f"dataset={dataset}")
    assert (Path("loads").read_text(), Path("batches").read_text()[:5]) == ("x", "31113")
    assert opb.summary()["errors"] == {"KeyError: 'oops'": 1} and opb.summary()["cpu_seconds"] is not None


def test_an_edit_reaches_a_worker_that_is_already_running(opb, dataset):
    write("mine.py", "def parse(page): return 'old'")
    parser, page = api.system("function", function="mine:parse"), dataset / "pages/p0.png"
    assert parser.predict(page).outputs["markdown"] == "old"
    write("mine.py", "import missing_module")
    with pytest.raises(api.OpbError, match=r"(?s)mine.py\", line 1.*No module named 'missing_module'"):
        parser.predict(page)
    end_workers()


@pytest.mark.parametrize(
    ("returned", "message"),
    [(None, "returned NoneType"), (b"text", "returned bytes"), ({"text": "a"}, "expected"), ([BLOCK], "like pixels")],
)
def test_a_function_that_returns_the_wrong_thing(opb, dataset, returned, message):
    with pytest.raises(api.OpbError, match=message):
        api.run(lambda page: returned, dataset)


def test_a_callable_gives_a_result_to_look_at(opb, dataset):
    result = api.run(lambda page: {"blocks": [BLOCK], "width": 100, "height": 100}, dataset, name="<step>")
    assert result.score == 0.5 and [verdict["result"] for verdict in result.verdicts()][:2] == ["pass", "fail"]
    assert "&lt;step&gt;" in result._repr_html_() and "3 present" in repr(result)
    (page,) = json.loads((result.path / "predictions/p0.json").read_text())["pages"]
    assert page["blocks"][0]["bbox"] == [0.1, 0.1, 0.9, 0.2]


def test_a_callable_without_blocks_gets_no_layout_score(opb):
    summary = api.run(lambda page: TEXT, rows={"sample": 3}).summary
    assert (summary["headline"], summary["families"]["layout"]["score"]) == (None, None)


@pytest.mark.parametrize(("then", "score", "asked"), [(TEXT, 0.5, 4), ("trained on", 0, 7)])
def test_an_interrupted_callable_resumes_unless_it_answers_otherwise(opb, dataset, then, score, asked):
    model, pages = {"says": TEXT, "stop at": "p3"}, []

    def parse(page):
        if page.stem == model["stop at"]:
            raise KeyboardInterrupt
        pages.append(page)
        return model["says"]

    with pytest.raises(KeyboardInterrupt):
        api.run(parse, dataset)
    model |= {"says": then, "stop at": None}
    assert (api.run(parse, dataset).score, len(pages) - 3) == (score, asked)


def test_an_endpoint_needs_only_its_address_and_is_asked_again(opb, dataset, engine):
    run = ["run", "system=endpoint", f"system.base_url={engine.url}", f"dataset={dataset}"]
    opb(*run)
    assert (opb.summary()["headline"], opb.summary()["models"]) == (0.5, ["/checkpoints/1"])
    assert engine.requests[0]["model"] == "mine"
    engine.replies = [engine_reply("worse")]
    opb(*run)
    assert opb.summary()["headline"] == 0
    engine.replies = [lambda handler: engine.models[0].update(root="/checkpoints/2") or handler.send(engine_reply("a"))]
    assert "went from serving" in opb(*run, "workers=1", fails=True)


def test_an_endpoint_takes_a_known_models_ways(opb, dataset, engine):
    engine.replies = [engine_reply(f"<|ref|>text<|/ref|><|det|>[[0, 0, 999, 999]]<|/det|>\n{TEXT}")]
    engine.models = [{"id": "deepseek-ai/DeepSeek-OCR-2"}]
    answer = api.system("endpoint", base_url=engine.url).predict(dataset / "pages/p0.png")
    assert "<|grounding|>" in str(engine.requests[0]) and answer.outputs["blocks"][0]["bbox"] == [0, 0, 1, 1]
    with pytest.raises(api.OpbError, match="OPB_CODE_DIR"):
        api.system("endpoint", base_url=engine.url, like="dots.mocr").predict(dataset / "pages/p0.png")


def test_an_endpoint_that_may_bill_obeys_the_budget(opb, dataset, engine, monkeypatch):
    monkeypatch.setenv("MY_KEY", "dummy")
    run = ["run", "system=endpoint", f"system.base_url={engine.url}", f"dataset={dataset}", "workers=1"]
    assert api.system("endpoint", base_url="https://llm.example.com/v1").estimate("page") is None
    assert "system.free=true" in opb(*run, "system.key_env=MY_KEY", fails=True)
    engine.models = [{"id": "gpt-6.1-sol"}]
    assert "proxy to a paid service" in opb(*run, fails=True) and not engine.requests
    engine.models, engine.replies = [{"id": "mine"}], [engine_reply(TEXT) | {"usage": {"cost": 0.3}}]
    assert "billed $0.3" in opb(*run, fails=True)
    assert "ceiling" in opb(*run, "system.model=mine", "system.price={input: 1, output: 1}", fails=True)
    assert len(engine.requests) == 1 + 3 and engine.requests[-1]["max_tokens"] == 8000


def test_a_served_model_of_unproven_weights_is_asked_again(opb, dataset, engine):
    run = ["run", "system=deepseek-ocr-2", f"system.base_url={engine.url}", f"dataset={dataset}", "rows.limit=1"]
    model = api.system("deepseek-ocr-2")
    proven = f"/hub/models--{model.weights.replace('/', '--')}/snapshots/{model.revision}"
    for root, asked in [("/mine", 1), ("/mine", 2), (proven, 3), (proven, 3)]:
        engine.models = [{"id": model.weights, "root": root}]
        opb(*run)
        assert len(engine.requests) == asked
