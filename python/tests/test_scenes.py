import io
import pickle

import lustra
import numpy as np
import pytest
import trimesh
from conftest import CUBE_OBJ, SLIDER_USD, SQUARE, moved, square
from PIL import Image

# 4 pixels to a unit, with the origin in the middle.
FRONT = lustra.Camera(
    [[4, 0, 15.5], [0, 4, 15.5], [0, 0, 1]], np.diag([1, -1, -1, 1]) @ moved(z=-9), 32, "orthographic"
)
QUARTERS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]], np.uint8).repeat(8, 0).repeat(8, 1)


def quarters(renderer, scene):
    return renderer.render(scene, FRONT, "base_color")["base_color"][[13, 13, 18, 18], [13, 18, 13, 18]]


def test_a_matte_square_returns_its_colour_times_the_light_of_an_array(renderer):
    scene = square(lustra.Material(base_color=(0.8, 0.4, 0.1), specular_weight=0))
    light = lustra.Environment(np.full((4, 8, 3), 0.5))
    for environment in light, pickle.loads(pickle.dumps(light)), np.full((4, 8, 3), 0.5), (0.5, 0.5, 0.5):
        picture = renderer.render(scene, FRONT, ["linear", "color"], env=environment, tonemap="none")
        assert picture["linear"][16, 16] == pytest.approx([0.4, 0.2, 0.05, 1], rel=0.01)
    assert picture["color"][16, 16].tolist() == pytest.approx([170, 124, 63, 255], abs=1)
    assert np.array_equal(Image.open(io.BytesIO(picture._repr_png_())), picture["color"])


@pytest.mark.parametrize("image", [QUARTERS, QUARTERS / 255, Image.fromarray(QUARTERS).quantize(4)])
def test_a_texture_starts_at_its_top_left(renderer, image):
    scene = square(lustra.Material(base_color_texture=image), uvs=[[0, 1], [1, 1], [1, 0], [0, 0]])
    assert quarters(renderer, scene) == pytest.approx(np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]]), abs=0.02)


def test_trimesh_keeps_its_texture_colours_and_graph(renderer):
    faces = [[0, 1, 2], [0, 2, 3]]
    visual = trimesh.visual.TextureVisuals(uv=[[0, 0], [1, 0], [1, 1], [0, 1]], image=Image.fromarray(QUARTERS))
    textured = trimesh.Trimesh(SQUARE, faces, visual=visual)
    for source in textured, trimesh.load(io.BytesIO(textured.export(file_type="glb")), file_type="glb"):
        assert quarters(renderer, lustra.from_trimesh(source)).argmax(axis=1)[:3].tolist() == [0, 1, 2]
    coloured = trimesh.Trimesh(SQUARE, faces, face_colors=[[128, 0, 0], [0, 255, 0]])
    assert quarters(renderer, lustra.from_trimesh(coloured))[[0, 3]].ravel() == pytest.approx(
        [0, 1, 0, 0.216, 0, 0], abs=1e-3
    )
    graph = trimesh.Scene()
    graph.add_geometry(trimesh.creation.box(), node_name="box", transform=moved(5))
    graph.add_geometry(trimesh.PointCloud(SQUARE))
    assert lustra.from_trimesh(graph).bounds == pytest.approx(graph.bounds)


def test_models_in_one_scene_have_their_own_ids_boxes_and_poses(renderer, cube):
    pair = lustra.Scene()
    pair.add_mesh(SQUARE, [[0, 1, 2, 3]], instances=[moved(-0.5, scale=0.25), moved(0.5, scale=0.25)], name="tile")
    pair.add_mesh(SQUARE, [[0, 1, 2, 3]], transform=moved(0, 1, scale=0.25))
    table = lustra.Scene()
    left, right = table.add(cube, moved(-2), "cube"), table.add(pair, moved(2), "pair")
    assert (left.id, right.id, table.object_names) == (1, 2, {1: "cube", 2: "pair"})
    picture = renderer.render(table, FRONT, ["object_id", "instance_id", "mask", "boxes"])
    assert picture["boxes"].tolist() == [[1, 4, 12, 12, 20], [2, 21, 11, 27, 17]]
    assert np.bincount(picture["instance_id"].ravel())[1:].tolist() == [64, 4, 4, 4]
    assert np.array_equal(picture["mask"], picture["object_id"] > 0)
    assert picture.labels["objects"][1]["transform_matrix"] == moved(2).tolist()
    assert table.instances[2] == {
        "id": 3,
        "object_id": 2,
        "node": "tile",
        "transform_matrix": moved(2.5, scale=0.25).tolist(),
    }

    left.transform, right.visible = moved(0, 2), False
    assert renderer.render(table, FRONT, "boxes")["boxes"].tolist() == [[1, 12, 4, 20, 12]]
    left.visible, right.visible = False, True
    assert np.unique(renderer.render(table, FRONT, "instance_id")["instance_id"]).tolist() == [0, 2, 3, 4]


def test_an_added_model_is_in_metres_with_y_up_and_moves_unless_it_was_posed():
    slider, table = lustra.load(SLIDER_USD), lustra.Scene()
    table.add(slider)
    table.add(slider.posed(0.25), moved(0, 5))
    corners = table.posed(0.5).triangles()
    assert corners.vertices[corners.faces[:, 2]] == pytest.approx(np.array([[2, 1, 0], [1, 6, 0]]), abs=1e-5)
    assert corners.object_id.tolist() == [1, 2]


def test_depth_and_ids_pass_glass_when_asked(renderer):
    scene = square()
    scene.add_mesh(SQUARE, [[0, 1, 2, 3]], lustra.Material(transmission=1, roughness=0), transform=moved(z=1))
    scene.add_mesh(SQUARE, [[0, 1, 2, 3]], lustra.Material(alpha=0.2), transform=moved(z=2))
    for through, depth, number in (False, 7, 3), (True, 9, 1):
        picture = renderer.render(scene, FRONT, ["depth", "object_id"], see_through_glass=through)
        assert (picture["depth"][16, 16], picture["object_id"][16, 16]) == (pytest.approx(depth), number)


@pytest.mark.parametrize(("to", "half"), [("cube", 0.5), ("sphere", 3**-0.5)])
def test_a_normalised_model_touches_its_cube_or_sphere(cube, to, half):
    scene = lustra.Scene()
    scene.add(cube, moved(1e6, 2, 3, scale=7))
    before = scene.bounds
    matrix = scene.normalize(to)
    assert scene.bounds == pytest.approx(np.array([[-half] * 3, [half] * 3]), abs=1e-5)
    assert (matrix @ [*before[1], 1])[:3] == pytest.approx([half] * 3, abs=1e-5)


def test_triangles_and_points_are_those_of_the_posed_surface(cube):
    scene = lustra.Scene()
    scene.add(cube, np.diag([-1, 1, 1, 1]))
    scene.add_mesh(SQUARE, [[0, 1, 2, 3]], lustra.Material(base_color=(0, 0.5, 0)), transform=moved(z=9, scale=2))
    mesh = scene.triangles()
    assert trimesh.Trimesh(mesh.vertices, mesh.faces[mesh.object_id == 1]).volume == pytest.approx(8)
    points = scene.sample_points(4000, seed=3)
    on_cube = points.object_id == 1
    # The areas are 24 and 16.
    assert on_cube.mean() == pytest.approx(0.6, abs=1e-3) and on_cube[:400].mean() == pytest.approx(0.6, abs=0.1)
    assert (points.positions * points.normals).sum(axis=1)[on_cube] == pytest.approx(1, abs=1e-5)
    assert points.positions[~on_cube].var(axis=0) == pytest.approx([4 / 3, 4 / 3, 0], abs=0.1)
    assert points.colors[~on_cube][0] == pytest.approx([0, 0.5, 0])
    assert np.array_equal(scene.sample_points(4000, seed=3).positions, points.positions)


def test_bytes_find_their_side_files_and_a_missing_one_warns():
    model, library = f"mtllib m.mtl\nusemtl red\n{CUBE_OBJ}".encode(), b"newmtl red\nKd 1 0 0"
    for side_files in {"M.MTL": library}, {"m.mtl": library}.get:
        assert lustra.load(model, side_files=side_files).sample_points(1).colors.tolist() == [[1, 0, 0]]
    with pytest.warns(lustra.Warning, match="m.mtl|red"):
        (code, *_) = [each["code"] for each in lustra.load(model).diagnostics]
    with pytest.raises(lustra.Error, match=code):
        lustra.load(model, strict=True)
    with pytest.raises(ZeroDivisionError):
        lustra.load(model, side_files=lambda path: 1 / 0)
