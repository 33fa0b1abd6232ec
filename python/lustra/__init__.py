"""Draws 3D models with the materials their authors wrote, and says so whenever it cannot.

>>> import lustra
>>> scene = lustra.load("chair.glb")
>>> picture = lustra.Renderer().render(scene, size=256, channels=["color", "depth"])
>>> picture["depth"].shape
(256, 256)
"""

from ._camera import Camera, load_cameras, save_colmap
from ._commands import compare, convert, extract, render_files
from ._errors import Error, Warning
from ._loading import load
from ._lustra import __version__
from ._material import Material
from ._picture import Picture
from ._renderer import Renderer, adapters
from ._scene import Node, Points, Scene, Triangles
from ._settings import Environment, Settings
from ._trimesh import from_trimesh

__all__ = [
    "Camera",
    "Environment",
    "Error",
    "Material",
    "Node",
    "Picture",
    "Points",
    "Renderer",
    "Scene",
    "Settings",
    "Triangles",
    "Warning",
    "__version__",
    "adapters",
    "compare",
    "convert",
    "extract",
    "from_trimesh",
    "load",
    "load_cameras",
    "render_files",
    "save_colmap",
]
