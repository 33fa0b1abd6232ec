"""What one view comes to."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _lustra
from ._camera import Camera
from ._keywords import Path


class Picture(Mapping[str, NDArray[Any]]):
    """The channels that were asked for, by name, each with its top row first.

    | Channel | Array |
    |---|---|
    | `color` | H x W x 4 uint8: sRGB with straight alpha, as a PNG file holds it |
    | `linear` | H x W x 4 float32: premultiplied radiance, exposed but not tone mapped |
    | `depth` | H x W float32 along the view axis; 0 where there is nothing |
    | `normal`, `camera_normal` | H x W x 3 float32; in the camera's, +X is right, +Y up and +Z towards it |
    | `base_color` | H x W x 3 float32, linear |
    | `roughness`, `metallic` | H x W float32 |
    | `mask` | H x W bool |
    | `coverage` | H x W float32: the share of each pixel that the model, or what `coverage_of` names, covers |
    | `shadow` | H x W float32: the opacity of the floor's shadow |
    | `object_id`, `instance_id`, `material_id` | H x W uint32, from 1 |
    | `boxes` | N x 5 int64: each visible object's id, left, top, and one past its right and bottom |
    """

    camera: Camera
    """The one that it was taken with, however that was placed."""
    time: float | None
    variant: str | None
    light: dict[str, Any]
    """The keywords `env_rotation`, `env_intensity`, `sun` and `sun_intensity`, as they were in this view."""
    labels: dict[str, Any] | None
    """With the channel `boxes`: the visible `objects` and `instances`, with their boxes, pixels and matrices."""

    def __init__(self, drawn: _lustra.Drawn) -> None:
        self._arrays, self._image = drawn.arrays, drawn.image
        self.camera, self.time, self.variant = Camera._of(drawn.camera), drawn.time, drawn.variant
        self.light = dict(zip(["env_rotation", "env_intensity", "sun", "sun_intensity"], drawn.light, strict=True))
        self.labels = None if drawn.labels is None else json.loads(drawn.labels)
        if self.labels is not None:
            boxes = [[each["id"], *each["box"]] for each in self.labels["objects"]]
            self._arrays["boxes"] = np.array(boxes, np.int64).reshape(-1, 5)

    def __getitem__(self, channel: str) -> NDArray[Any]:
        name = channel.replace("-", "_")
        if name not in self._arrays:
            raise KeyError(f"{channel!r} was not among the channels, which were {list(self._arrays)}")
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        return f"<lustra.Picture of {self.camera.size[0]} x {self.camera.size[1]}: {', '.join(self)}>"

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_image": None}

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self["color"], dtype) if copy else np.asarray(self["color"], dtype)

    def _colors(self) -> _lustra.Image:
        return self._image or _lustra.Image.of_bytes(np.ascontiguousarray(self["color"]))

    def save(self, path: Path, bit_depth: Literal[8, 16] = 8, image_quality: int | None = None) -> None:
        """Writes the colours as `.png`, `.jpg`, `.webp`, `.tif` or `.exr`. The file appears whole or not at all.

        PNG and TIFF can have 16 bits. JPEG and WebP take a quality from 1 to 100, without which WebP is lossless.
        """
        self._colors().save(os.fspath(path), bit_depth, image_quality)

    def _repr_png_(self) -> bytes | None:
        if "color" in self or self._image:
            return self._colors().png()
        # Without colours it shows its first channel, stretched over what it holds.
        shown = next((array for name, array in self.items() if name != "boxes"), None)
        if shown is None:
            return None
        values = np.atleast_3d(shown)[..., :3].astype(np.float64)
        covered = values.any(axis=2)
        low, high = (values[covered].min(), values[covered].max()) if covered.any() else (0, 0)
        levels = np.broadcast_to(np.interp(values, [low, high], [64, 255]), (*covered.shape, 3))
        return _lustra.Image.of_bytes(np.dstack([levels, 255 * covered]).astype(np.uint8, order="C")).png()
