"""What the local parsers share: a version in their identity, and the command that installs them."""

import os
from functools import cache
from importlib import metadata
from typing import Any, ClassVar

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


@cache
def installed_version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None
