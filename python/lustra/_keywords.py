"""The flags of `lustra render` as keywords. The command's own parser reads them, so they have its defaults."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from ._settings import Environment

Path = str | os.PathLike[str]
Flags = tuple[tuple[str, str | bool], ...]
Range = float | tuple[float, float]

REPEATABLE = {"set", "limit", "allow", "variant", "channel", "light", "hide", "only"}
SEPARATORS = {"size": "x", "shard": "/"}


class View(TypedDict, total=False):
    """The picture, camera and light, and what to show."""

    look: Literal["studio", "packshot", "dark", "clay", "outdoor", "even"]
    size: int | tuple[int, int]
    background: str
    shading: Literal["pbr", "stylized"]
    quantity: str
    quality: Literal["interactive", "standard", "high"]
    tonemap: Literal["neutral", "aces", "agx", "none"]
    exposure: float
    aa: int
    pipeline: Literal["auto", "forward", "deferred", "visibility"]
    point_size: float
    path_trace: int
    denoise: bool
    clamp: float
    noise_level: float
    time_limit: float
    aperture: float
    focus_distance: float
    seed: int
    see_through_glass: bool
    coverage_of: str
    clay: bool
    eye: ArrayLike
    target: ArrayLike
    orbit: tuple[float, float]
    fov: float
    fill: float
    span: float
    zoom: float
    shift: tuple[float, float]
    roll: float
    crop: tuple[int, int, int, int]
    ortho: bool
    intrinsics: ArrayLike
    extrinsics: ArrayLike
    up: str
    env: "Path | ArrayLike | Environment"
    env_intensity: float
    env_rotation: float
    env_follows_camera: bool
    light: str | Sequence[str]
    light_rotation: float
    file_lights: bool
    sun: ArrayLike
    sun_intensity: float
    ambient: float
    shadows: bool
    indirect: bool
    ground: bool
    ground_height: float
    ground_reflection: float
    shadow_strength: float
    shadow_softness: float
    scene: str | int
    variant: str | int
    animation: str | int
    time: float
    hide: str | Sequence[str]
    only: str | Sequence[str]
    set: Mapping[str, Any] | Sequence[str]
    normalize: Literal["cube", "sphere"]


class Series(View, total=False):
    """The same, and many pictures of one model."""

    turntable: int
    views: int
    random_views: int
    azimuth: Range
    elevation: Range
    distance: Range
    fov_range: Range
    random_light: bool
    seed_by_model: bool
    transforms: Path
    animate: bool
    fps: float
    variants: bool


class Loading(TypedDict, total=False):
    """How a file is read."""

    root: Path
    entry: str
    mtl_dialect: Literal["classic", "principled"]
    texture_filter: Literal["linear", "nearest"]
    limit: Mapping[str, int]
    strict: bool
    allow: str | Sequence[str]
    verbose: bool
    variant: Mapping[str, str]


def text(name: str, value: Any) -> str:
    if isinstance(value, (str, os.PathLike)):
        return os.fsdecode(value)
    numbers = np.asarray(value)
    if numbers.dtype.kind not in "biuf":
        raise TypeError(f"{name} takes text, a path or numbers, not {type(value).__name__}")
    return SEPARATORS.get(name, ",").join(str(number).lower().removesuffix(".0") for number in numbers.ravel().tolist())


def flags(keywords: Mapping[str, Any]) -> Flags:
    """Each flag's name, with its text or whether it is on. `None` leaves a flag out."""
    made: list[tuple[str, str | bool]] = []
    for name, value in keywords.items():
        if isinstance(value, (bool, np.bool_)):
            made.append((name, bool(value)))
        elif name in REPEATABLE and isinstance(value, Mapping):
            made += [(name, f"{key}={text(name, each)}") for key, each in value.items()]
        elif name in REPEATABLE and isinstance(value, (list, tuple, set)):
            made += [(name, text(name, each)) for each in value]
        elif value is not None:
            made.append((name, text(name, value)))
    return tuple(made)
