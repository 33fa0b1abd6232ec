"""Materials made in code."""

import os
from typing import Any

import numpy as np

from . import _arrays, _keywords, _lustra


def _texture(name: str, image: Any) -> _lustra.Texture:
    if isinstance(image, (str, os.PathLike)):
        return _lustra.Texture.load(os.fspath(image))
    # A Pillow image may have a palette.
    array = np.asarray(image.convert("RGBA") if hasattr(image, "convert") else image)
    array = array[..., None] if array.ndim == 2 else array
    if array.ndim != 3 or not 1 <= array.shape[2] <= 4:
        raise ValueError(f"{name} must be H x W, or H x W x 1 to 4, not {array.shape}")
    if array.shape[2] < 3:
        array = array[..., [0, 0, 0, 1][: array.shape[2] + 2]]
    if array.dtype == np.uint8:
        return _lustra.Texture.of_bytes(np.ascontiguousarray(_arrays.with_alpha(array, 255)))
    if array.dtype.kind not in "fb":
        raise TypeError(f"{name} must be uint8 or floats, not {array.dtype}")
    return _lustra.Texture.of_floats(_arrays.floats(_arrays.with_alpha(array, 1)))


class Material:
    """The keywords are the properties of `lustra render --set`, such as `base_color`, `roughness` and `ior`.

    A colour is linear, or sRGB as `"#rrggbb"`. `base_color_texture`, `normal_texture` and so on take a path, a Pillow
    image or an array with its top row first: uint8, which for a colour is sRGB, or linear floats. A texture
    multiplies its factor, which is then 1 unless you give it. The default is white, rough and double-sided.
    """

    def __init__(self, name: str = "", **properties: Any) -> None:
        self.name, self._properties = name, properties
        images = {key: value for key, value in properties.items() if key.endswith("_texture") and value is not None}
        textures = [(key.removesuffix("_texture"), _texture(key, image)) for key, image in images.items()]
        values = {"double_sided": True, **({"alpha_mode": "blend"} if "alpha_texture" in images else {}), **properties}
        texts = [
            (key, _keywords.text(key, value))
            for key, value in values.items()
            if key not in images and value is not None
        ]
        self._native = _lustra.Material(name, textures, texts)

    def __reduce__(self) -> tuple[Any, ...]:
        return _material, (self.name, self._properties)


def _material(name: str, properties: dict[str, Any]) -> Material:
    return Material(name, **properties)
