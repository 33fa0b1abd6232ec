"""Reading models."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from . import _keywords, _lustra
from ._errors import warn
from ._scene import Scene

if TYPE_CHECKING:
    from typing_extensions import Unpack


def load(
    source: _keywords.Path | bytes | bytearray | memoryview,
    name: str = "model",
    *,
    side_files: Mapping[str, bytes] | Callable[[str], bytes | None] | None = None,
    separate_objects: bool = True,
    **keywords: Unpack[_keywords.Loading],
) -> Scene:
    """Reads a model from a path, or from its bytes with a `name` for messages.

    Bytes have their `side_files` by their paths from the model's folder. A function gets each path as the model
    spells it, which is untrusted and may hold `..`. Without `separate_objects`, all the groups of an OBJ file are one
    object, which draws faster. The other keywords are the loading flags of `lustra render`.

    A bad file raises `lustra.Error`, and what was ignored or repaired gives a `lustra.Warning`.
    """
    loader, failures = _lustra.Loader(_keywords.flags(keywords), separate_objects), list[BaseException]()

    def fetch(path: str) -> bytes | None:
        try:
            found = side_files(path) if callable(side_files) and not failures else None
            return None if found is None else bytes(found)
        except BaseException as failure:  # noqa: BLE001
            failures.append(failure)
            return None

    try:
        if isinstance(source, (bytes, bytearray, memoryview)):
            files = (
                [(path, bytes(data)) for path, data in side_files.items()] if isinstance(side_files, Mapping) else []
            )
            native, warnings = loader.load_bytes(name, bytes(source), files, fetch if callable(side_files) else None)
        elif side_files is None:
            name = os.fspath(source)
            native, warnings = loader.load(name)
        else:
            raise TypeError("side_files go with a model's bytes; beside a path, root= tells where they lie")
    finally:
        if failures:
            raise failures[0]
    warn(warnings)
    return Scene._of(native, name)
