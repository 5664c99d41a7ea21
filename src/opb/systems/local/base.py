"""What the local parsers share: a version in their identity, and the command that installs them."""

import io
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, ClassVar

from PIL import Image

from opb.systems import upload
from opb.systems.contract import Reading, System
from opb.systems.labels import Labels, Layout
from opb.util.imports import missing_extra

# ONNX Runtime, which several of these parsers load, reports its use to Microsoft unless it finds this.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


class LocalParser(System, frozen=True):
    packages: ClassVar[tuple[str, ...]] = ()  # those whose release can change a reply, the parser's own first
    extra: ClassVar[str | None] = None  # opb's extra that installs them
    labels: ClassVar[Labels] = {}  # laid over the shared table

    def versions(self) -> dict[str, str | None]:
        return {package: installed_version(package) for package in self.packages}

    def version(self) -> str:
        return " ".join(map(str, next(iter(self.versions().items()))))

    def only_by_name(self) -> bool:
        """Whether `opb pick` leaves it out unless it is named: it is slow, downloads models, or is like another."""
        return False

    def identity(self, request: str) -> dict[str, Any]:
        return super().identity(request) | {"versions": self.versions()}

    def prepare(self) -> None:
        for package in self.packages:
            if installed_version(package) is None:
                raise missing_extra(self.extra or self.packages[0], package)

    def read(self, reply: Any, request: str) -> Reading:
        """A reply has `html` or `markdown`, and may have `blocks` of `[label, box, text]` on a page of `size`."""
        width, height = reply.get("size", (1, 1))
        layout = Layout(width, height, self.labels)
        for label, box, text in reply.get("blocks", []):
            layout.add(label, box, text)
        blocks = layout.blocks if "blocks" in self.gives() else None
        return Reading(reply.get("html"), reply.get("markdown"), blocks, self.version(), layout.notes)


def as_pdf(picture: Image.Image, dpi: int) -> bytes:
    """For a parser that draws a PDF at `dpi` to read it, so that it sees the picture at its own size."""
    file = io.BytesIO()
    picture.save(file, "PDF", resolution=dpi, quality=95, subsampling=0)
    return file.getvalue()


@contextmanager
def pdf_in_own_folder(page: Path) -> Iterator[Path]:
    """For a program that wants a file named `.pdf`, and may write beside it."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "page.pdf")
        copy.write_bytes(upload.document(page, upload.Limits()).content)
        yield copy


@cache
def installed_version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None
