"""What runs are called in a ranking: their system's name, and whatever else tells two of one name apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from opb.errors import OpbError
from opb.runs.folder import OutputFolder
from opb.runs.run import Run

LONGEST_VALUE = 40
# Names are published with the report, so they never show these.
_PRIVATE = re.compile(r"url|header|key|token(?!s)|secret|password|credential|auth", re.IGNORECASE)
_NO_OPTIONS = ("name", "about", "price", "_target_")


def names_of(folders: Sequence[OutputFolder]) -> list[str]:
    names = [folder.system for folder in folders]
    namesakes = defaultdict(list)
    for index, name in enumerate(names):
        namesakes[name].append(index)
    for name, indices in namesakes.items():
        if len(indices) > 1:
            for index, difference in zip(indices, _differences([folders[i] for i in indices]), strict=True):
                names[index] = f"{name} ({difference})" if difference else name
    for depth in (1, 2):
        times = Counter(names)
        longer = ["/".join(folder.path.resolve().parts[-depth:]) for folder in folders]
        names = [name if times[name] == 1 else other for name, other in zip(names, longer, strict=True)]
    return [name if names.count(name) == 1 else f"{name} ({i})" for i, name in enumerate(names, 1)]


def in_sequence(names: Sequence[str]) -> list[str]:
    """Checkpoints by their numbers, so that step-500 comes before step-4000. Other names stay as they were given."""
    pieces = {name: re.split(r"(\d+)", name) for name in names}
    if len({tuple(parts[::2]) for parts in pieces.values()}) > 1:
        return list(names)
    return sorted(names, key=lambda name: list(map(int, pieces[name][1::2])))


def _differences(folders: Sequence[OutputFolder]) -> list[str]:
    """For each run, its values of the options in which the runs differ."""
    options = [dict(_flat(_options(folder))) for folder in folders]
    keys = dict.fromkeys(key for each in options for key in each if not _PRIVATE.search(key))
    shown: list[list[str]] = [[] for _ in folders]
    for key in keys:
        words = [_words(each.get(key)) for each in options]
        shared = set.intersection(*map(set, words))
        for parts, own in zip(shown, words, strict=True):
            if value := " ".join(word for word in own if word not in shared):
                parts.append(f"{key}={value[:LONGEST_VALUE]}")
    return [", ".join(parts[:3]) for parts in shown]


def _options(folder: OutputFolder) -> dict[str, Any]:
    if isinstance(folder, Run):
        from opb.config.files import read_yaml  # YAML is slow to import, and few runs share a name

        with suppress(OpbError, OSError, KeyError):
            system = read_yaml(folder.path / "config.yaml")["system"]
            return {key: value for key, value in system.items() if key not in _NO_OPTIONS}
    return {}


def _flat(options: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in options.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{inner}", each) for inner, each in _flat(value))
        else:
            yield str(key), value


def _words(value: Any) -> list[str]:
    """A path counts as its last two parts. An address, and whatever follows a word such as --api-key, is left out."""
    text = " ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
    words = re.split(r"[\s=]+", text)
    public = (word for before, word in zip(["", *words], words, strict=False) if not _PRIVATE.search(before))
    return [part for word in public if word and "://" not in word for part in re.split(r"[/\\]", word)[-2:]]
