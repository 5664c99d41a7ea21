"""A digital page's scanned twin, which has the same tests. Their answers are exact, and only OCR can pass them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from opb.builder.scanner import Scan
from opb.dataset.manifest import Row
from opb.unit_tests.derive.evidence import Json
from opb.unit_tests.derive.questions import fingerprint
from opb.util.files import write_atomic
from opb.util.hashing import file_sha256


def make(out: Path, row: Row, tests: Sequence[Json], tags: Sequence[str]) -> tuple[Row, list[Json]]:
    """Write the twin's page. It belongs to the same document, so that intervals do not count the page twice."""
    page_id, page_file = f"{row.page_id}-scan", out / row.doc_path
    # Named after the page's bytes and made once: another release of Pillow would give other bytes, to pay for again.
    name = f"pages/{page_id}-{file_sha256(page_file)[:8]}.pdf"
    scan = Scan(page_file, row.page_id)
    if not (out / name).exists():
        write_atomic(out / name, scan.pdf())
    copies = [_moved(test, scan) | {"tags": sorted({*(test.get("tags") or ()), *tags})} for test in tests]
    twin = msgspec.structs.replace(row, page_id=page_id, doc_path=name, gt_path=f"gold/{page_id}.json")
    return twin, [copy | {"id": fingerprint(page_id, copy)} for copy in copies]


def _moved(value: Any, scan: Scan) -> Any:
    if isinstance(value, dict):
        return {
            key: [*map(scan.moved, inner)] if key == "place" else _moved(inner, scan) for key, inner in value.items()
        }
    return [_moved(inner, scan) for inner in value] if isinstance(value, list) else value
