"""Models, loaded or built."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _keywords, _lustra
from ._arrays import Doubles, Floats
from ._errors import warn
from ._material import Material
from ._settings import Settings


class Triangles(NamedTuple):
    """What a scene shows, posed and in its own coordinates."""

    vertices: Doubles
    """V x 3."""
    faces: NDArray[np.uint32]
    """F x 3, counter-clockwise from the front."""
    object_id: NDArray[np.uint32]
    """Of each face, as in the channel of that name."""
    instance_id: NDArray[np.uint32]
    material_id: NDArray[np.uint32]


class Points(NamedTuple):
    """Points spread evenly over a scene's surface, hidden parts too."""

    positions: Doubles
    """N x 3."""
    normals: Floats
    """N x 3, after any normal map."""
    colors: Floats
    """N x 3: the linear base colour."""
    object_id: NDArray[np.uint32]
    instance_id: NDArray[np.uint32]


class Node:
    """What `Scene.add` or `Scene.add_mesh` has placed. Moving it builds and uploads no geometry again."""

    def __init__(self, scene: Scene, native: _lustra.Node, name: str, transform: Doubles) -> None:
        self._scene, self._native, self._transform, self._visible = scene, native, transform, True
        self.name = name

    @property
    def id(self) -> int:
        """Its number in the `object_id` channel."""
        return self._scene._native.object_id(self._native)

    @property
    def transform(self) -> Doubles:
        """4 x 4, acting on columns. To change it, assign a whole matrix."""
        return self._transform

    @transform.setter
    def transform(self, matrix: ArrayLike) -> None:
        transform = _arrays.affine("transform", matrix)
        self._scene._edited().set_transform(self._native, transform.T.tolist())
        self._transform = transform

    @property
    def visible(self) -> bool:
        return self._visible

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._scene._edited().set_visible(self._native, visible)
        self._visible = visible


class Scene:
    """Meshes, materials and lights. A new one is empty; `lustra.load` reads one from a file."""

    def __init__(self) -> None:
        self._native, self._name = _lustra.Scene(), ""
        self._last_shown: tuple[_keywords.Flags, _lustra.Scene] | None = None

    @classmethod
    def _of(cls, native: _lustra.Scene, name: str) -> Scene:
        scene = cls()
        scene._native, scene._name = native, name
        return scene

    def _edited(self) -> _lustra.Scene:
        self._last_shown = None
        return self._native

    def _shown(self, settings: Settings) -> _lustra.Scene:
        """It is kept, since a renderer keeps what it has prepared for as long as it is shown the same scene."""
        choice = tuple(flag for flag in settings._flags if flag[0] in CHOICES)
        last = self._last_shown
        if choice and (last is None or last[0] != choice):
            last = self._last_shown = choice, self._showing(settings)
        return last[1] if choice and last else self._native

    def _showing(self, settings: Settings) -> _lustra.Scene:
        if (
            any(name == "variant" and "=" in str(text) for name, text in settings._flags)
            and self.report["variant_sets"]
        ):
            raise ValueError("the variants of a USD file are selected as it is read: pass variant= to lustra.load")
        shown, warnings = self._native.showing(settings._native)
        warn(warnings, stacklevel=5)
        return shown

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a Scene cannot be pickled: send its path or its bytes, and load it in the other process")

    def __copy__(self) -> Scene:
        return Scene._of(self._native.copy(), self._name)

    def __deepcopy__(self, memo: Any) -> Scene:
        return self.__copy__()

    @property
    def report(self) -> dict[str, Any]:
        """What `lustra inspect --json` prints."""
        report: dict[str, Any] = json.loads(self._native.report(self._name))
        return report

    @property
    def diagnostics(self) -> list[dict[str, Any]]:
        """What loading ignored, repaired or approximated: each has a `severity`, a `code` and a `message`."""
        return list(self.report["diagnostics"])

    @property
    def bounds(self) -> Doubles | None:
        """2 x 3: the least and the greatest corner, or `None` if it shows nothing."""
        corners = self._native.bounds()
        return None if corners is None else np.array(corners)

    @property
    def object_names(self) -> dict[int, str]:
        """By their numbers in the `object_id` channel."""
        return dict(enumerate(self._native.object_names(), 1))

    @property
    def instances(self) -> list[dict[str, Any]]:
        """Each placement of a mesh: its `id` in the `instance_id` channel, its `node`, `object_id` and `transform_matrix`."""
        return list(json.loads(self._native.instances()))

    def posed(
        self,
        time: float | None = None,
        *,
        animation: str | int | None = None,
        variant: str | int | None = None,
        scene: str | int | None = None,
        hide: str | Sequence[str] | None = None,
        only: str | Sequence[str] | None = None,
        set: Any = None,
    ) -> Scene:
        """A copy that shows what these keywords of `render` choose. It shares its geometry and images with this one."""
        choice = {"time": time, "animation": animation, "variant": variant, "scene": scene}
        return Scene._of(self._showing(Settings({**choice, "hide": hide, "only": only, "set": set})), self._name)

    def normalize(self, to: Literal["cube", "sphere"] = "cube") -> Doubles:
        """Moves the middle of its box to the origin, and scales its longest side or its radius to 1.

        Returns the 4 x 4 matrix that it applied.
        """
        return np.array(self._edited().normalize(to)).T

    def add(self, model: Scene, transform: ArrayLike | None = None, name: str = "") -> Node:
        """Adds a copy of `model` as one object, in metres with +Y up. Copies share their geometry and images."""
        if not isinstance(model, Scene):
            raise TypeError(f"add takes a Scene, not {type(model).__name__}; see add_mesh and lustra.from_trimesh")
        matrix = _arrays.affine("transform", transform)
        return Node(self, self._edited().add(model._native.copy(), name, matrix.T.tolist()), name, matrix)

    def add_mesh(
        self,
        vertices: ArrayLike,
        faces: ArrayLike | None = None,
        material: Material | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        smooth: bool = False,
        transform: ArrayLike | None = None,
        instances: ArrayLike | None = None,
        name: str = "",
    ) -> Node:
        """Adds a mesh as one object.

        `faces` are triangles, quads or lines, N x 3, 4 or 2; without them the vertices are points. Faces are flat
        unless there are `normals` or they are to be `smooth`. `uvs` start at the top left of an image. `colors` are
        linear floats, or sRGB whole numbers to 255. `instances`, N x 4 x 4, draws it at each of those.
        """
        mesh = self._add_geometry(vertices, faces, material, normals, uvs, colors, smooth)
        return self._place(mesh, transform, instances, name)

    def _add_geometry(
        self,
        vertices: ArrayLike,
        faces: ArrayLike | None,
        material: Material | None,
        normals: ArrayLike | None,
        uvs: ArrayLike | None,
        colors: ArrayLike | None,
        smooth: bool,
    ) -> _lustra.Mesh:
        if not isinstance(material, (Material, type(None))):
            raise TypeError(f"material must be a lustra.Material, not {type(material).__name__}")
        positions = _arrays.floats(_arrays.rows("vertices", vertices, 3))
        return self._edited().add_mesh(
            positions,
            None if faces is None else _indices(faces, len(positions)),
            None if normals is None else _arrays.floats(_arrays.rows("normals", normals, 3)),
            None if uvs is None else _arrays.floats(_arrays.rows("uvs", uvs, 2)),
            None if colors is None else _arrays.linear_colors(colors),
            smooth and normals is None,
            (material or Material(base_color=0.5 if colors is None else 1, roughness=0.6))._native,
        )

    def _place(self, mesh: _lustra.Mesh, transform: ArrayLike | None, instances: ArrayLike | None, name: str) -> Node:
        matrix, placements = _arrays.affine("transform", transform), None
        if instances is not None:
            if np.shape(instances)[1:] != (4, 4):
                raise ValueError(f"instances must be N x 4 x 4, not {np.shape(instances)}")
            placements = _arrays.floats(np.swapaxes(np.asarray(instances), 1, 2))
        return Node(self, self._edited().add_node(mesh, name, matrix.T.tolist(), placements), name, matrix)

    def triangles(self) -> Triangles:
        """Every triangle that it shows, with instances written out. For another moment, see `posed`."""
        return Triangles(*self._native.triangles())

    def sample_points(self, count: int, seed: int = 0) -> Points:
        """The same seed gives the same points."""
        if count < 0 or seed < 0:
            raise ValueError("the count and the seed must not be negative")
        return Points(*self._native.sample_points(count, seed))


CHOICES = {"scene", "variant", "animation", "time", "hide", "only", "set", "normalize", "transforms"}


def _indices(faces: ArrayLike, vertices: int) -> NDArray[np.uint32]:
    array = _arrays.rows("faces", faces, 2, 3, 4)
    if array.dtype.kind == "f":
        raise TypeError(f"faces must be whole numbers, not {array.dtype}")
    if array.size and not 0 <= array.min() <= array.max() < vertices:
        raise ValueError(f"faces use the vertices {array.min()} to {array.max()}, but there are {vertices}")
    return np.ascontiguousarray(
        array[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3) if array.shape[1] == 4 else array, np.uint32
    )
