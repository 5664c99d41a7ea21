import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pypdfium2
import pytest
from models import engine, vendors

import opb
from opb.util import paths


@pytest.fixture
def page(tmp_path):
    pdf = pypdfium2.PdfDocument.new()
    pdf.new_page(144, 216)
    pdf.save(tmp_path / "page.pdf")
    return tmp_path / "page.pdf"


@pytest.fixture
def free_port():
    with ExitStack() as held:

        def reserve():  # bound but not listening: it refuses connections, and only a server that reuses it can take it
            reserved = held.enter_context(socket.socket())
            reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            reserved.bind(("127.0.0.1", 0))
            return reserved.getsockname()[1]

        yield reserve


@pytest.fixture
def bare_engine():
    """Start an OpenAI-compatible server, without the gateway, that lists a model's weights."""
    started = []

    def start(model, *replies, **listing):
        started.append(engine.Engine(replies, models=[{"id": opb.system(model).weights} | listing]))
        threading.Thread(target=started[-1].serve_forever, args=(0.01,), daemon=True).start()
        return started[-1]

    yield start
    for server in started:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def stand_ins(tmp_path_factory):
    root = tmp_path_factory.mktemp("stand-ins")
    vendors.write_all(root)
    return root


@pytest.fixture
def serve(stand_ins, tmp_path_factory, free_port):
    """Run a model's real start script, gateway and hook, with stand-ins for installers, vendor and engine."""
    if sys.platform != "linux" or not shutil.which("bash"):
        pytest.skip("the start scripts are for Linux")
    pytest.importorskip("pebble")
    started = []

    def start(model, *replies, flags=(), **variables):
        work, port = tmp_path_factory.mktemp("serve"), free_port()
        script = work / "script.json"
        script.write_text(json.dumps(replies))
        environment = os.environ | {
            "PATH": f"{stand_ins / 'programs'}:{os.environ['PATH']}",
            "PYTHONPATH": str(stand_ins / "packages"),
            "STAND_INS": str(stand_ins),
            "REAL_PYTHON": sys.executable,
            "ENGINE": engine.__file__,
            "SCRIPT": str(script),
            "HF_HOME": str(work),
            "OPB_WORK": str(work),
            "OPB_PORT": str(port),
            "OPB_ENGINE_PORT": str(free_port()),
            "OPB_WORKERS": "1",
        }
        command = ["bash", Path(paths.shipped(), "serve", model, "start.sh"), *flags]
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        process = subprocess.Popen(command, env=environment | variables, **output)
        started.append(process)
        return SimpleNamespace(
            process=process,
            said=process.stdout.readline(),
            url=f"http://127.0.0.1:{port}",
            script=script,
            log=lambda: json.loads(script.with_suffix(".log").read_bytes()),
        )

    yield start
    for process in started:
        process.terminate()
        process.communicate(timeout=20)
