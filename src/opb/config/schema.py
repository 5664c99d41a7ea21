"""A run's settings as typed records. Their defaults and meanings are in conf/config.yaml."""

from typing import Annotated, Any, Literal

import msgspec

from opb.errors import OpbError

Count = Annotated[int, msgspec.Meta(gt=0)]
# The failures to ask again for: none, those that may pass, or all that left no reply to read.
Retry = bool | Literal["all"]


class DatasetConfig(msgspec.Struct, forbid_unknown_fields=True):
    path: str | int | None
    name: str = "folder"
    manifest: str | None = None


class Rows(msgspec.Struct, forbid_unknown_fields=True):
    only: list[str | int] | str | int | None
    sample: Count | None
    limit: Count | None


class Config(msgspec.Struct, forbid_unknown_fields=True):
    system: dict[str, Any]  # checked against its adapter when the system is built
    dataset: DatasetConfig
    rows: Rows
    timeout: Annotated[float, msgspec.Meta(gt=0, le=1_000_000)]
    workers: Annotated[int, msgspec.Meta(gt=0, le=1024)] | None
    executor: Literal["local", "dask"]
    scheduler: Annotated[str, msgspec.Meta(pattern=r"^((tcp|tls)://)?[^/]+:\d+$")] | None
    budget_usd: Annotated[float, msgspec.Meta(ge=0)]
    allow_unknown_price: bool
    usd_per_hour: Annotated[float, msgspec.Meta(ge=0, le=1_000_000)]
    ask_again: bool | None
    retry_failed: Retry
    reuse_shared: bool
    scorers: list[str]
    scorer_options: dict[str, dict[str, Any]]

    def __post_init__(self) -> None:
        if (self.executor == "dask") != bool(self.scheduler):
            raise OpbError("executor=dask and scheduler=ADDRESS go together: give both or neither")

    def to_yaml(self) -> str:
        import yaml  # slow to import, and grading has no need of it

        return yaml.safe_dump(msgspec.to_builtins(self), sort_keys=False, allow_unicode=True)
