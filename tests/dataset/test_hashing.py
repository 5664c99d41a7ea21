import hashlib
import os
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from dataset.made_up import write

from opb.errors import OpbError
from opb.util import hashing
from opb.util.hashing import digest, file_hashes


@pytest.fixture
def reads(monkeypatch, tmp_path):
    monkeypatch.setenv("OPB_CACHE", str(tmp_path / "cache"))
    read, real = [], hashing.file_sha256
    monkeypatch.setattr(hashing, "file_sha256", lambda path: read.append(Path(path).name) or real(path))
    return read


@pytest.fixture
def later(monkeypatch):
    """Every file was last changed a while ago."""
    monkeypatch.setattr(hashing, "time", SimpleNamespace(time_ns=lambda: time.time_ns() + 10**10))


def old_file(path, content):
    os.utime(write(path, content), (1e9, 1e9))
    return path


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def test_digest_ignores_key_order_and_nothing_else():
    assert digest({"a": 1, "b": [{"c": 2, "d": 3}]}) == digest({"b": [{"d": 3, "c": 2}], "a": 1})
    values = [("ab",), ("a", "b"), (["a", "b"],), (b"ab",), (b"a", b"b"), (b'"ab"',), (1,), ("1",), (None,), ()]
    assert len({digest(*value) for value in values}) == len(values)


def test_an_unchanged_file_is_read_once(tmp_path, reads, later):
    paths = [old_file(tmp_path / "a", b"1"), old_file(tmp_path / "sub/a", b"2"), tmp_path / "a"]
    assert file_hashes(paths) == file_hashes(paths) == [sha256(b"1"), sha256(b"2"), sha256(b"1")]
    assert len(reads) == 2


def test_a_fresh_file_is_not_trusted(tmp_path, reads):
    path = old_file(tmp_path / "a", b"1")  # as `cp -p` has just left it
    file_hashes([path])
    file_hashes([path])
    assert reads == ["a", "a"]


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps no time of change")
def test_a_replacement_of_the_same_size_and_time_is_noticed(tmp_path, reads, later):
    path = old_file(tmp_path / "a", b"1")
    changed = path.stat().st_ctime_ns
    file_hashes([path])
    while path.stat().st_ctime_ns == changed:
        old_file(path, b"2")
    assert file_hashes([path]) == [sha256(b"2")]


def test_a_damaged_or_unwritable_cache_changes_no_hash(tmp_path, reads, later, monkeypatch):
    path = old_file(tmp_path / "a", b"1")
    file_hashes([path])
    (entry,) = (tmp_path / "cache/hashes").iterdir()
    entry.write_bytes(entry.read_bytes()[:-9])
    assert file_hashes([path]) == [sha256(b"1")]
    monkeypatch.setenv("OPB_CACHE", str(path))
    assert file_hashes([path]) == [sha256(b"1")]


def test_what_cannot_be_hashed_is_named_unread(tmp_path, reads):
    write(tmp_path / "large", b"123")
    for name, cause in {"gone": "no such file", ".": "not a file", "large": "limit of 2 bytes"}.items():
        with pytest.raises(OpbError, match=cause):
            file_hashes([tmp_path / name], max_bytes=2)
    assert reads == []
