"""Keywords that are kept for many pictures, and light from an array."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _keywords, _lustra

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Environment:
    """Light from all around: H x W x 3 linear radiance, equirectangular, with +X at its centre and +Y at its top.

    It is filtered once, so keep it for as long as you draw with it.
    """

    def __init__(self, radiance: ArrayLike) -> None:
        array = np.asarray(radiance)
        if array.ndim != 3 or array.shape[2] not in (3, 4) or array.dtype.kind != "f":
            raise ValueError(f"an environment must be H x W x 3 floats, not {array.shape} of {array.dtype}")
        self._radiance = np.array(array[..., :3], np.float32, order="C")
        self._native = _lustra.Environment(self._radiance)

    def __reduce__(self) -> tuple[Any, ...]:
        return Environment, (self._radiance,)


class Settings(Mapping[str, Any]):
    """Keywords of `Renderer.render` and `render_many`, checked once. Pass it as `settings=`; other keywords win.

    Its own `settings` is another of these, or a TOML or JSON file as `lustra render --settings` takes it.
    """

    def __init__(
        self, settings: Mapping[str, Any] | _keywords.Path | None = None, **keywords: Unpack[_keywords.Series]
    ) -> None:
        merged = {**(settings if isinstance(settings, Mapping) else {"settings": settings}), **keywords}
        if isinstance(merged.get("env"), np.ndarray) and np.ndim(merged["env"]) > 1:
            merged["env"] = Environment(merged["env"])
        self._keywords: dict[str, Any] = {name: value for name, value in merged.items() if value is not None}
        environment = self._keywords.get("env")
        self._environment = environment if isinstance(environment, Environment) else None
        self._flags = _keywords.flags({**self._keywords, "env": None} if self._environment else self._keywords)
        # Files may have changed since they were last read.
        names_files = not self._keywords.keys().isdisjoint({"settings", "transforms"})
        self._native = _lustra.Flags(self._flags) if names_files else _parsed(self._flags, _version_of(environment))

    def __getitem__(self, name: str) -> Any:
        return self._keywords[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._keywords)

    def __len__(self) -> int:
        return len(self._keywords)

    def __eq__(self, other: object) -> bool:
        same = isinstance(other, Settings) and set(self._flags) == set(other._flags)
        return same and getattr(other, "_environment", None) is self._environment

    def __repr__(self) -> str:
        return f"Settings({', '.join(f'{name}={value!r}' for name, value in self.items())})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Settings, (self._keywords,)

    def to_toml(self) -> str:
        """The picture, camera and light as a settings file."""
        if self._environment:
            raise ValueError("an environment that was made of an array cannot be saved")
        return self._native.to_toml()


def _version_of(environment: Any) -> tuple[int, int] | None:
    if not isinstance(environment, (str, os.PathLike)) or not os.path.isfile(environment):
        return None
    status = os.stat(environment)
    return status.st_ino, status.st_mtime_ns


@lru_cache(maxsize=16)
def _parsed(flags: _keywords.Flags, environment_version: tuple[int, int] | None) -> _lustra.Flags:
    return _lustra.Flags(flags)
