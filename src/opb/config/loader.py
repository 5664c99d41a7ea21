"""Loading a run's settings: from overrides, from params.yaml or from a file."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
import yaml

from opb.config import files as conf_files
from opb.config import stamp
from opb.config.files import GROUPS
from opb.config.schema import Config
from opb.errors import OpbError
from opb.util import paths, validate

FOR_DVC = ("composed_from", "dataset_dep")  # keys of params.yaml that are no settings


def from_settings(settings: dict[str, Any]) -> Config:
    """What is left out takes its default, and a system or a dataset may be given by name."""
    defaults = conf_files.root()
    entries = (entry for entry in defaults.pop("defaults") if isinstance(entry, dict))
    chosen = {group: name for entry in entries for group, name in entry.items() if group in GROUPS}
    settings = conf_files.merge(defaults | chosen, settings)
    for group in GROUPS:
        if isinstance(settings[group], str):
            settings[group] = conf_files.load(group, settings[group])
    settings["rows"] = settings["rows"] or defaults["rows"]
    if isinstance(settings["scorers"], str):
        settings["scorers"] = settings["scorers"].split(",")
    settings = {key: value for key, value in settings.items() if key not in FOR_DVC}
    return validate.convert(conf_files.resolved(settings), Config)


def from_overrides(overrides: Sequence[str]) -> Config:
    return from_settings(compose(overrides))


def from_file(file: Path, overrides: Sequence[str] = ()) -> Config:
    settings = conf_files.read_yaml(file)
    system = settings.get("system")
    if isinstance(system, dict) and "_target_" not in system:
        raise OpbError(
            f"{file}: `system` has no `_target_`, as in a config of omni-parse-bench. To convert it, write a new one "
            "with `opb init SYSTEM`, then copy over `rows`, the system's options (directly under `system`), and the "
            "dataset (to `dataset.path` and `dataset.manifest`)"
        )
    chosen = {key: name for key, _, name in (each.partition("=") for each in _spelt_out(overrides)) if key in GROUPS}
    overrides = [each for each in _spelt_out(overrides) if each.partition("=")[0] not in GROUPS]
    config = from_settings(settings | chosen)
    return from_settings(compose(overrides, msgspec.to_builtins(config))) if overrides else config


def from_params(file: Path) -> Config:
    """params.yaml, unless conf/ has changed since it was composed."""
    settings = conf_files.read_yaml(file)
    just_composed = paths.live_workspace() != paths.workspace()  # an experiment's snapshot
    if settings.get("composed_from") and not just_composed:
        stamp.check(str(settings["composed_from"]), file)
    return from_settings(settings)


def compose(overrides: Sequence[str], given: dict[str, Any] | None = None) -> dict[str, Any]:
    """Apply Hydra overrides to conf/, or to the settings `given`."""
    import hydra
    from hydra.core.config_store import ConfigStore
    from hydra.errors import HydraException
    from omegaconf import OmegaConf
    from omegaconf.errors import OmegaConfBaseException

    first, *others = paths.conf_dirs()
    search_path = ",".join(_quoted(f"file://{folder}") for folder in others)
    for_hydra = [*map(_hydra_override, _spelt_out(overrides)), f"hydra.searchpath=[{search_path}]"]
    ConfigStore.instance().store(name="opb_root", node=given or conf_files.root())  # which may be in either folder
    try:
        with hydra.initialize_config_dir(str(first), version_base=None):
            composed = hydra.compose("opb_root", for_hydra)
        settings: Any = OmegaConf.to_container(composed, resolve=not given)
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        raise OpbError(f"config: {' '.join(str(error).split('See https')[0].split())}") from None
    if "composed_from" in settings:
        settings["composed_from"] = stamp.stamp(settings["system"]["name"], settings["dataset"]["name"], overrides)
    return dict(settings)


def _spelt_out(overrides: Sequence[str]) -> Iterator[str]:
    """`dataset=DIR` and `dataset=hf://...` are short for `dataset=folder` with that path."""
    for override in overrides:
        key, _, value = override.partition("=")
        if key == "dataset" and value not in conf_files.names(key) and ("/" in value or Path(value).is_dir()):
            yield from ("dataset=folder", f"dataset.path={value}")
        else:
            yield override


def _hydra_override(override: str) -> str:
    """Let any key through, for the typed check to name the nearest, and quote text that Hydra would trip on."""
    key, equals, value = override.partition("=")
    if key.startswith("~"):
        return override
    if not equals:
        raise OpbError(f"{override}: expected KEY=VALUE, such as system=tesseract or rows.sample=5")
    if key in GROUPS:
        if value not in conf_files.names(key):
            raise conf_files.unknown(key, value, conf_files.names(key))
        conf_files.load(key, value)  # names a fault in the file more plainly than Hydra does
        return override
    if (group := key.lstrip("+")) in conf_files.preset_groups():
        if not value.startswith("[") and value not in ["null", *conf_files.names(group)]:
            raise conf_files.unknown(group, value, conf_files.names(group))
        if group not in Config.__struct_fields__ and (file := conf_files.choices(group).get(value)):
            _check_header(file)
        has_default = any(group in entry for entry in conf_files.root()["defaults"] if isinstance(entry, dict))
        return f"{group}={value}" if has_default else f"+{group}={value}"
    is_path = key.endswith(("path", "manifest")) and value != "null"
    is_plain = re.fullmatch(r"[\w.+-]*", value, re.ASCII) and not is_path
    is_hydra = value.startswith(("[", "{", "'", '"')) or re.fullmatch(r"\$\{[^{}]*\}", value)
    return f"++{key.lstrip('+')}={value if is_plain or is_hydra else _quoted(value)}"


def _check_header(preset: Path) -> None:
    """Hydra reads the line only at the very top, and else files the settings under the folder's name."""
    if not re.match(r"\s*#\s*@package\b", preset.read_text("utf-8", "replace")):
        raise OpbError(f"{preset}: its first line must be `# @package _global_`, with no comment, `---` or BOM before")


def _quoted(text: str) -> str:
    from hydra.core.override_parser.types import Quote, QuotedString

    return QuotedString(text, Quote.single).with_quotes()
