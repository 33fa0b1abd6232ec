"""Prints the views a second of a model as arrays of colour and depth: python arrays.py lustra|pyrender MODEL VIEWS SIZE."""

import os
import sys
import time
from collections.abc import Callable

import numpy as np


def with_lustra(model: str, views: int, size: int) -> Callable[[], None]:
    import lustra

    scene, renderer = lustra.load(model), lustra.Renderer()
    renderer.render(scene, size=size)

    def draw() -> None:
        for picture in renderer.render_many(scene, views=views, size=size, channels=["color", "depth"]):
            assert picture["depth"].shape == (size, size)

    return draw


def with_pyrender(model: str, views: int, size: int) -> Callable[[], None]:
    """It has no image light and no occlusion, so it gets one sun without shadows, and an ambient term."""
    os.environ["PYOPENGL_PLATFORM"] = "egl"
    vars(np)["infty"] = np.inf
    import pyrender
    import trimesh

    scene = pyrender.Scene.from_trimesh_scene(trimesh.load(model, force="scene"), ambient_light=[0.3] * 3)
    middle, reach = scene.centroid, 1.3 * scene.scale
    camera = scene.add(pyrender.PerspectiveCamera(yfov=np.radians(30), znear=reach / 100))
    scene.add(pyrender.DirectionalLight(intensity=3), parent_node=camera)
    renderer = pyrender.OffscreenRenderer(size, size)

    def view(azimuth: float) -> None:
        pose = trimesh.transformations.rotation_matrix(azimuth, [0, 1, 0])
        pose[:3, 3] = middle + reach * pose[:3, 2]
        scene.set_pose(camera, pose)
        assert renderer.render(scene)[1].any()

    def draw() -> None:
        for index in range(views):
            view(2 * np.pi * index / views)

    view(0)
    return draw


if __name__ == "__main__":
    _, name, model, views, size = sys.argv
    draw = {"lustra": with_lustra, "pyrender": with_pyrender}[name](model, int(views), int(size))
    start = time.perf_counter()
    draw()
    print(int(views) / (time.perf_counter() - start))
