"""`${oc.env:NAME}`: the value reaches the system, and no file."""

import os
import sys
from pathlib import Path

import pytest
from omegaconf import OmegaConf
from pipeline.support import TEXT, completion

from opb.config import env
from opb.config import loader as config
from opb.pipeline.job import Job

SECRET = "dummy-LEAKME-0123456789"


def files_with(text, *folders):
    files = (file for folder in folders for file in Path(folder).rglob("*") if file.is_file())
    return [str(file) for file in files if text.encode() in file.read_bytes()]


def test_a_secret_is_sent_and_never_written_or_keyed(opb, paid, server, monkeypatch):
    overrides = [
        *paid,
        "rows.limit=2",
        "+system.headers.Authorization-2=Bearer ${oc.env:GATE}",
        "+system.extra_body.user=${oc.env:MY_TOKEN}",
        "+system.extra_body.temperature=${oc.decode:${oc.env:HEAT}}",
    ]
    for name, value in {"GATE": SECRET, "MY_TOKEN": f"{SECRET}-2", "HEAT": "0.25"}.items():
        monkeypatch.setenv(name, value)
    server.script = lambda n: completion(f"<p>{TEXT} {SECRET}</p>")
    printed = opb("run", *overrides) + opb("run", *overrides, "--cfg", "job")
    headers, body = server.last
    assert (headers["Authorization-2"], body["user"], body["temperature"]) == (f"Bearer {SECRET}", f"{SECRET}-2", 0.25)
    assert "LEAKME" not in printed
    assert files_with("LEAKME", ".", os.environ["OPB_STORE"]) == []

    monkeypatch.setenv("GATE", "another-0123456789")
    monkeypatch.delenv("MY_TOKEN")
    opb("run", *overrides)
    assert (server.calls, len(list(Path("runs").glob("gemini-*")))) == (2, 1)
    monkeypatch.setenv("HEAT", "1")
    assert "needs the environment variable MY_TOKEN" in opb("run", *overrides, fails=True)
    monkeypatch.setenv("MY_TOKEN", SECRET)
    opb("run", *overrides)
    assert server.calls == 4


def test_answers_that_were_keyed_by_a_secret_are_not_bought_again(opb, paid, server, monkeypatch):
    """Release 0.1.0 filled the value in, as this first run does."""
    opb("run", *paid, "rows.limit=2", f"+system.extra_body.api_key={SECRET}", "--out", "elsewhere")
    for value in (SECRET, "rotated-0123456789"):
        monkeypatch.setenv("K", value)
        opb("run", *paid, "rows.limit=2", "+system.extra_body.api_key=${oc.env:K}")
    assert server.calls == 2


def test_a_command_gets_its_secret_as_one_word_and_cannot_echo_it(opb, dataset, monkeypatch):
    secret = 'LEAKME it\'s "a b" 0123456789'
    monkeypatch.setenv("PW", secret)
    Path("parse.py").write_text(
        "import os, sys\n"
        "assert sys.argv[2] == os.environ['PW']\n"
        f"print({TEXT!r}, sys.argv[2])\n"
        f"if open(sys.argv[3], 'rb').read() == {(dataset / 'pages/p1.png').read_bytes()}:\n"
        "    sys.exit(f'refused {sys.argv[2]}' + 'x' * 380)\n"
    )
    command = f"system.command={Path(sys.executable).as_posix()} parse.py --password ${{oc.env:PW}}"
    printed = opb("run", "system=command", command, f"dataset={dataset}", "rows.limit=2", "workers=1")
    assert opb.summary()["headline"] == 0.5
    assert "8675309421" not in printed
    assert files_with("8675309421", "runs", os.environ["OPB_STORE"]) == []


@pytest.mark.parametrize(
    ("override", "variable", "is_secret"),
    [
        ("+system.headers.CF-Access-Client-Secret=${oc.env:X}", "X", True),
        ("+system.headers.x-note=${oc.env:MYKEY}", "MYKEY", True),
        ("+system.extra_body.auth.accessToken=${oc.env:X,'a,b'}", "X", True),
        ("+system.extra_body.flags=[--api-key,${oc.env:X}]", "X", True),
        ("+system.headers.anthropic-beta=${oc.env:BETA}", "BETA", False),
        ("+system.extra_body.max_tokens=${oc.env:MAX_TOKENS}", "MAX_TOKENS", False),
        ("+system.extra_body.stop=${oc.env:EOS_TOKEN}", "EOS_TOKEN", False),
        ("+system.extra_body.tokenizer=${oc.env:AUTHOR}", "AUTHOR", False),
    ],
)
def test_only_a_secret_is_left_out_of_the_key(paid, monkeypatch, override, variable, is_secret):
    identities = []
    for value in ("first-value", "second-value"):
        monkeypatch.setenv(variable, value)
        job = Job(config.from_overrides([*paid, override]))
        assert value in repr(job.system.options())
        assert value not in job.config.to_yaml()
        identities.append(job.identities)
    assert (identities[0] == identities[1]) == is_secret


@pytest.mark.parametrize("default", ["plain", "it's", "C:\\dir\\", "a, b", 7, None])
def test_a_default_survives_being_written(monkeypatch, default):
    monkeypatch.delenv("UNSET", raising=False)
    root = {"system": {"extra_body": {"a": "${oc.env:UNSET,${d}}"}}, "d": default, "scorer_options": 0, "budget_usd": 0}
    env.register()
    for _ in range(2):
        root = OmegaConf.to_container(OmegaConf.create(root), resolve=True)
    assert env.revealed(root["system"])["extra_body"]["a"] == (default and str(default))


def test_other_settings_and_other_programs_resolve_as_ever(monkeypatch):
    monkeypatch.setenv("MY_KEY", "value")
    monkeypatch.setenv("MODEL", "value")
    assert config.from_overrides(["system=gemini", "system.model=${oc.env:MODEL}"]).system["model"] == "value"
    assert OmegaConf.create({"system": {"command": "${oc.env:MY_KEY}"}}).system.command == "value"
