import os
from pathlib import Path

import pytest
from hosted.server import KEY, SIGNATURE
from hosted.vendors import VENDORS
from PIL import Image

import opb

EXTRAS = {"textract": "boto3", "google-docai": "google.cloud.documentai_v1"}


@pytest.fixture
def page(tmp_path):
    path = tmp_path / "private name.png"
    Image.new("RGB", (170, 220), "white").save(path)
    return path


@pytest.fixture
def start(tmp_path, monkeypatch, caplog):
    """Start a system's stand-in. Afterwards: its requests were in order, and no secret was stored or logged."""
    monkeypatch.setattr("opb.systems.hosted.service.SHORTEST_PAUSE", 0.01)
    monkeypatch.setattr("opb.inference.asker.backoff", lambda state: 0.01)
    caplog.set_level("INFO")
    started = []

    def start(name, key=KEY, **options):
        if name in EXTRAS:
            pytest.importorskip(EXTRAS[name])
        vendor = VENDORS[name]()
        started.append(vendor)
        for variable, value in vendor.environment(tmp_path, key).items():
            monkeypatch.setenv(variable, value)
        return vendor, opb.system(name, **vendor.options() | options)

    yield start
    for vendor in started:
        vendor.close()
        assert not vendor.faults, vendor.faults[0]
    written = [file.read_text() for file in Path(os.environ["OPB_STORE"]).rglob("*") if file.is_file()]
    for text in [*written, *(record.getMessage() for record in caplog.get_records("call"))]:
        assert KEY not in text and SIGNATURE not in text
