import lustra
import numpy as np
import pytest

SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], float)
CUBE_OBJ = "".join(f"v {x} {y} {z}\n" for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)) + (
    "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n"
)
# A triangle that moves 4 along x in one second, in centimetres with +Z up.
SLIDER_USD = b"""#usda 1.0
(upAxis = "Z"
timeCodesPerSecond = 1)
def Mesh "Slider" {
    point3f[] points = [(0, 0, 0), (100, 0, 0), (0, 0, 100)]
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    double3 xformOp:translate.timeSamples = {0: (0, 0, 0), 1: (400, 0, 0)}
    uniform token[] xformOpOrder = ["xformOp:translate"]
}
"""


def moved(x=0.0, y=0.0, z=0.0, scale=1.0):
    return np.array([[scale, 0, 0, x], [0, scale, 0, y], [0, 0, scale, z], [0, 0, 0, 1]])


def square(material=None, **keywords):
    scene = lustra.Scene()
    scene.add_mesh(SQUARE, [[0, 1, 2, 3]], material, **keywords)
    return scene


def unprojected(picture):
    """The points that OpenCV's pinhole model makes of the depth."""
    rows, columns = np.nonzero(picture["depth"])
    rays = np.linalg.inv(picture.camera.K) @ np.stack([columns, rows, np.ones_like(rows)])
    points = np.vstack([rays * picture["depth"][rows, columns], np.ones_like(rows)])
    return (np.linalg.inv(picture.camera.world_to_camera) @ points)[:3].T


@pytest.fixture(scope="session")
def renderer():
    return lustra.Renderer("cpu")


@pytest.fixture
def cube():
    return lustra.load(CUBE_OBJ.encode(), name="cube.obj")


@pytest.fixture
def cube_file(tmp_path):
    path = tmp_path / "cube.obj"
    path.write_text(CUBE_OBJ)
    return path
