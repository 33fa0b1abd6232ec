"""Checks and conversions of the arrays that callers give."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]


def rows(name: str, values: ArrayLike, *widths: int) -> NDArray[Any]:
    array = np.asarray(values)
    if array.dtype.kind not in "fiu":
        raise TypeError(f"{name} must be numbers, not {array.dtype}")
    if array.ndim != 2 or array.shape[1] not in widths:
        raise ValueError(f"{name} must be N x {' or N x '.join(map(str, widths))}, not {array.shape}")
    return array


def floats(array: ArrayLike) -> Floats:
    return np.ascontiguousarray(array, np.float32)


def affine(name: str, matrix: ArrayLike | None) -> Doubles:
    """A 4 x 4 matrix that acts on columns; its last row may be left out."""
    array = np.eye(4) if matrix is None else np.array(matrix, np.float64)
    if array.shape == (3, 4):
        array = np.vstack([array, [0, 0, 0, 1]])
    if array.shape != (4, 4) or not np.isfinite(array).all() or not np.allclose(array[3], [0, 0, 0, 1], atol=1e-6):
        raise ValueError(f"{name} must be a finite 4 x 4 matrix that acts on columns, with the last row 0, 0, 0, 1")
    array[3] = 0, 0, 0, 1
    array.flags.writeable = False
    return array


def with_alpha(colors: NDArray[Any], opaque: float) -> NDArray[Any]:
    return colors if colors.shape[-1] == 4 else np.concatenate([colors, np.full_like(colors[..., :1], opaque)], -1)


def linear(encoded: NDArray[Any]) -> Doubles:
    """sRGB's transfer function, undone."""
    return np.asarray(np.where(encoded <= 0.04045, encoded / 12.92, ((np.maximum(encoded, 0) + 0.055) / 1.055) ** 2.4))


def linear_colors(colors: ArrayLike) -> Floats:
    """Whole numbers are sRGB from 0 to 255, and floats are linear."""
    array = rows("colors", colors, 3, 4)
    if array.dtype.kind == "f":
        return floats(with_alpha(array, 1))
    array = with_alpha(array / 255, 1)
    return floats(np.hstack([linear(array[:, :3]), array[:, 3:]]))
