"""Cameras as OpenCV has them."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _lustra
from ._arrays import Doubles
from ._keywords import Path

if TYPE_CHECKING:
    from ._scene import Scene

Model = Literal["pinhole", "fisheye", "equirectangular", "orthographic"]
Size = int | tuple[int, int]

# Between a camera that looks along +Z with +Y down, and one that looks along -Z with +Y up.
FLIP = np.diag([1.0, -1.0, -1.0, 1.0])


def _sides(size: Size) -> tuple[int, int]:
    width, height = np.broadcast_to(size, 2).tolist()
    if not (isinstance(width, int) and 0 < min(width, height) <= max(width, height) < 2**32):
        raise ValueError(f"a size is one or two whole numbers above 0, not {size!r}")
    return width, height


@dataclass(frozen=True, eq=False)
class Camera:
    """It looks along +Z with +Y down, and the centre of its first pixel is (0, 0). Make one with `from_opencv` or `look_at`."""

    K: Doubles
    """3 x 3. In an orthographic camera the focal lengths are pixels to one unit of the model."""
    world_to_camera: Doubles
    """4 x 4, acting on columns."""
    size: tuple[int, int]
    """Width and height."""
    model: Model = "pinhole"
    radial: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)
    """The factors of r², r⁴, r⁶ and r⁸."""
    tangential: tuple[float, ...] = (0.0, 0.0)
    near: float = 0.0
    """The depth before which it sees nothing."""

    def __post_init__(self) -> None:
        K = np.array(self.K, np.float64)
        if K.shape != (3, 3) or [K[0, 1], K[1, 0], *K[2]] != [0, 0, 0, 0, 1]:
            raise ValueError("K must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")
        K.flags.writeable = False
        object.__setattr__(self, "K", K)
        object.__setattr__(self, "world_to_camera", _arrays.affine("world_to_camera", self.world_to_camera))
        object.__setattr__(self, "size", _sides(self.size))
        _lustra.check_camera(self._fields())

    @classmethod
    def from_opencv(
        cls, K: ArrayLike, world_to_camera: ArrayLike, size: Size, distortion: ArrayLike = (), fisheye: bool = False
    ) -> Camera:
        """`distortion` is OpenCV's k1, k2, p1, p2 and k3, or for `cv2.fisheye` k1 to k4."""
        given = np.asarray(distortion, np.float64).ravel().tolist()
        if any(given[4 if fisheye else 5 :]):
            raise ValueError("distortion takes k1, k2, p1, p2 and k3, or for a fisheye k1 to k4")
        a, b, c, d, e = [*given, 0, 0, 0, 0, 0][:5]
        lens: tuple[Model, tuple[float, ...], tuple[float, ...]]
        lens = ("fisheye", (a, b, c, d), (0, 0)) if fisheye else ("pinhole", (a, b, e, 0), (c, d))
        return cls(np.asarray(K), np.asarray(world_to_camera), _sides(size), *lens)

    @classmethod
    def look_at(
        cls,
        eye: ArrayLike,
        target: ArrayLike = (0, 0, 0),
        up: ArrayLike = (0, 1, 0),
        fov: float = 30,
        size: Size = 1024,
    ) -> Camera:
        """`fov` is the vertical field of view in degrees."""
        (width, height), forward = _sides(size), np.subtract(target, eye, dtype=np.float64)
        right = np.cross(forward, np.asarray(up, np.float64))
        if not (np.linalg.norm(right) > 0 and 0 < fov < 180):
            raise ValueError("the eye must be apart from the target and not look along up, and fov between 0 and 180")
        axes = np.array([axis / np.linalg.norm(axis) for axis in (right, np.cross(forward, right), forward)])
        focal = height / 2 / math.tan(math.radians(fov) / 2)
        K = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
        return cls.from_opencv(K, np.column_stack([axes, -axes @ np.asarray(eye)]), size)

    @property
    def camera_to_world(self) -> Doubles:
        """The inverse of `world_to_camera`."""
        return np.linalg.inv(self.world_to_camera).astype(np.float64)

    @property
    def transform_matrix(self) -> Doubles:
        """The pose as `transforms.json`, Blender and OpenGL have it: the camera looks along -Z with +Y up."""
        return self.camera_to_world @ FLIP

    def resized(self, size: Size) -> Camera:
        """The same for a picture of another size, which shows as much across."""
        old, new = np.array(self.size), np.array(_sides(size))
        K, scale = self.K.copy(), new[0] / old[0]
        K[:2] *= scale
        K[:2, 2] += (new - 1) / 2 - (old - 1) / 2 * scale
        return replace(self, K=K, size=_sides(size))

    def _fields(self) -> _lustra.CameraFields:
        (fx, _, cx), (_, fy, cy), _ = self.K.tolist()
        pose = self.world_to_camera.tolist()
        return [fx, fy, cx, cy], pose, self.size, self.model, self.radial, self.tangential, self.near

    @classmethod
    def _of(cls, fields: _lustra.CameraFields) -> Camera:
        (fx, fy, cx, cy), pose, (width, height), model, radial, tangential, near = fields
        K = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
        return cls(K, np.array(pose), (width, height), model, tuple(radial), tuple(tangential), near)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Camera) and self._fields() == other._fields()


def load_cameras(path: Path) -> list[Camera]:
    """The cameras of a `transforms.json`, or of a COLMAP folder in the order of its images' names."""
    return [Camera._of(fields) for fields in _lustra.load_cameras(os.fspath(path))]


def save_colmap(folder: Path, cameras: Sequence[Camera], names: Sequence[str], scene: Scene | None = None) -> None:
    """Writes `cameras.txt`, `images.txt` and `points3D.txt`, the last with points sampled on `scene`.

    `names` are those of the pictures' files.
    """
    views = [(name, camera._fields()) for name, camera in zip(names, cameras, strict=True)]
    _lustra.save_colmap(os.fspath(folder), views, None if scene is None else scene._native)
