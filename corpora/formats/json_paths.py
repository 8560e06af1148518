"""Finding values in parsed JSON. Keys match in any case, with or without underscores, as vendors' SDKs vary both."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

JsonPath = tuple[str | int, ...]


@lru_cache(maxsize=1024)
def _spellings(keys: tuple[str, ...]) -> dict[str, str]:
    return {key.replace("_", "").lower(): key for key in reversed(keys)}


def keys_of(node: Any) -> Mapping[str, str | int]:
    """An object's keys, by their plain spelling: lower case with no underscore. A tuple's are its first positions."""
    if isinstance(node, dict):
        return _spellings(tuple(node))
    return {str(index): index for index in range(len(node))} if isinstance(node, list) and len(node) <= 4 else {}


def find_all(node: Any, pattern: str, path: JsonPath = ()) -> list[tuple[JsonPath, Any]]:
    """The values at a pattern such as "results.*.alternatives.0", where * is every item or member."""
    found = [(path, node)]
    for step in filter(None, pattern.split(".")):
        found = [((*at, key), value[key]) for at, value in found for key in _steps(value, step)]
    return found


def _steps(node: Any, step: str) -> Sequence[Any]:
    if isinstance(node, list):
        return range(len(node)) if step == "*" else [int(step)] if step.isdigit() and int(step) < len(node) else ()
    if step == "*":
        return list(node) if isinstance(node, dict) else ()
    return [key] if (key := keys_of(node).get(step)) is not None else ()


def find_first(node: Any, patterns: Sequence[str]) -> tuple[JsonPath, Any]:
    """The first value that is there and not null, or ((), None)."""
    keys = keys_of(node)
    for pattern in patterns:
        if pattern in keys:
            if node[keys[pattern]] is not None:
                return (keys[pattern],), node[keys[pattern]]
        elif "." in pattern and pattern.partition(".")[0] in keys:
            for found in find_all(node, pattern):
                if found[1] is not None:
                    return found
    return (), None


def finder(keys: Mapping[str, str | int], patterns: Sequence[str]) -> Callable[[Any], tuple[JsonPath, Any]]:
    """`find_first` for the objects that have these keys, several times faster."""
    present = [pattern for pattern in patterns if pattern.partition(".")[0] in keys]
    if len(present) == 1 and present[0] in keys:
        path = (keys[present[0]],)
        return lambda node: (path, node[path[0]])
    return partial(find_first, patterns=present) if present else lambda node: ((), None)


def lineage(node: Any, path: JsonPath) -> Iterator[Any]:
    """The values along a path, from `node` down."""
    yield node
    for step in path:
        yield (node := node[step])
