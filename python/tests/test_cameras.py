import json
import pickle

import lustra
import numpy as np
import pycolmap
import pytest
from conftest import square, unprojected
from PIL import Image

K = np.array([[90, 0, 25.25], [0, 120, 30.5], [0, 0, 1]])
POSE = lustra.Camera.look_at((3, 4, 9), (0.2, 0, 0)).world_to_camera


def test_depth_through_an_off_centre_lens_lands_on_the_model(renderer, cube):
    camera = lustra.Camera.from_opencv(K, POSE, size=(64, 48))
    picture = renderer.render(cube, camera=camera, channels=["depth"])
    assert picture["depth"].shape == (48, 64) and picture.camera == camera
    assert np.abs(unprojected(picture)).max(axis=1) == pytest.approx(1, abs=1e-3)
    by_keywords = renderer.render(cube, intrinsics=K, extrinsics=POSE, size=(64, 48), channels="depth")
    assert by_keywords["depth"] == pytest.approx(picture["depth"], abs=1e-4)
    assert by_keywords.camera.K == pytest.approx(K, abs=1e-4)


def test_the_camera_that_lustra_placed_is_told_and_gives_the_same_picture(renderer, cube):
    picture = renderer.render(cube, size=(40, 30), orbit=(30, 20), channels="color,depth")
    assert np.abs(unprojected(picture)).max(axis=1) == pytest.approx(1, abs=1e-3)
    assert picture.camera.K[:2, 2] == pytest.approx([19.5, 14.5])
    assert picture.camera.K[1, 1] == pytest.approx(15 / np.tan(np.radians(15)))
    again = renderer.render(cube, pickle.loads(pickle.dumps(picture.camera)))
    assert np.abs(again["color"].astype(int) - picture["color"]).mean() < 0.5


def test_another_size_shows_as_much_across(renderer, cube):
    camera = lustra.Camera.from_opencv(K, POSE, size=(64, 48))
    (picture,) = renderer.render_many(cube, [camera], size=128, channels="depth")
    assert picture.camera.K == pytest.approx(np.array([[180, 0, 51], [0, 240, 77.5], [0, 0, 1]]))
    assert np.abs(unprojected(picture)).max(axis=1) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("fisheye", [False, True])
def test_distortion_and_colmap_files_agree_with_colmap(renderer, cube, tmp_path, fisheye):
    camera = lustra.Camera.from_opencv(K, POSE, (64, 48), distortion=[-0.3, 0.1, 0.01, 0.02], fisheye=fisheye)
    lustra.save_colmap(tmp_path / "text", [camera], ["a.png"], cube)
    model = pycolmap.Reconstruction(tmp_path / "text")
    image = model.images[1]
    assert np.abs([point.xyz for point in model.points3D.values()]).max(axis=1) == pytest.approx(1)

    depth = renderer.render(cube, camera, channels="depth")["depth"]
    rows, columns = np.nonzero(depth)
    rays = np.column_stack([image.camera.cam_from_img(np.column_stack([columns, rows]) + 0.5), np.ones(len(rows))])
    rays /= np.linalg.norm(rays, axis=1, keepdims=True) if fisheye else 1
    points = image.cam_from_world().inverse() * (rays * depth[rows, columns, None])
    assert len(points) > 300 and np.abs(points).max(axis=1) == pytest.approx(1, abs=2e-3)

    (tmp_path / "sparse/0").mkdir(parents=True)
    model.write_binary(tmp_path / "sparse/0")
    for folder in tmp_path, tmp_path / "text":
        (back,) = lustra.load_cameras(folder)
        assert back.K == pytest.approx(K, abs=1e-4) and back.world_to_camera == pytest.approx(POSE, abs=1e-9)
        assert (back.model, back.radial, back.tangential) == (camera.model, camera.radial, camera.tangential)
    data = (tmp_path / "sparse/0/images.bin").read_bytes()
    for length in range(len(data)):
        (tmp_path / "sparse/0/images.bin").write_bytes(data[:length])
        with pytest.raises(lustra.Error, match=r"images\.bin"):
            lustra.load_cameras(tmp_path)


def test_random_views_keep_their_ranges_and_follow_their_seed(renderer, cube):
    def views(count, seed):
        ranges = {"elevation": (0, 90), "distance": (5, 7), "fov_range": (20, 40)}
        pictures = renderer.render_many(cube, random_views=count, seed=seed, size=2, channels="mask", **ranges)
        return [picture.camera for picture in pictures]

    cameras = views(400, 1)
    eyes = np.array([camera.camera_to_world[:3, 3] for camera in cameras])
    distances = np.linalg.norm(eyes, axis=1)
    fovs = np.degrees([2 * np.arctan(1 / camera.K[1, 1]) for camera in cameras])
    assert 5 <= distances.min() < 5.1 and 6.9 < distances.max() <= 7 and 20 <= fovs.min() < 21 and 39 < fovs.max() <= 40
    # Over a hemisphere the mean height is a half.
    assert eyes[:, 1].min() >= 0 and (eyes / distances[:, None]).mean(axis=0) == pytest.approx([0, 0.5, 0], abs=0.08)
    assert views(3, 1) == cameras[:3] and views(1, 2) != cameras[:1]


def test_camera_normals_face_the_camera(renderer):
    picture = renderer.render(square(), size=9, orbit=(30, 0), channels=["normal", "camera_normal"])
    assert picture["normal"][4, 4] == pytest.approx([0, 0, 1], abs=1e-5)
    assert picture["camera_normal"][4, 4] == pytest.approx([-0.5, 0, 0.75**0.5], abs=1e-5)


def test_the_command_and_python_agree_on_a_dataset(renderer, cube_file, tmp_path):
    keywords = {"random_views": 2, "random_light": True, "seed": 7, "size": 24, "normalize": "sphere"}
    (record,) = lustra.render_files(cube_file, f"{tmp_path}/set/", backend="cpu", **keywords)
    assert record["status"] == "drawn"
    frames = json.loads((tmp_path / "set/cube/transforms.json").read_text())["frames"]
    scene = lustra.load(cube_file)
    replayed = renderer.render_many(scene, transforms=tmp_path / "set/cube/transforms.json")
    for frame, picture, again in zip(frames, renderer.render_many(scene, **keywords), replayed, strict=True):
        assert np.array_equal(Image.open(tmp_path / "set/cube" / frame["file_path"]), picture["color"])
        assert picture.camera.transform_matrix == pytest.approx(np.array(frame["transform_matrix"]))
        assert np.abs(again["color"].astype(int) - picture["color"]).max() <= 1


@pytest.mark.parametrize(
    "arguments", [(K * [[1], [-1], [2]], POSE, 8), (K, POSE.T, 8), (K, np.diag([1, 1, 0, 1]), 8), (K, POSE, 0)]
)
def test_a_bad_camera_is_refused_when_it_is_made(arguments):
    with pytest.raises(ValueError):
        lustra.Camera.from_opencv(*arguments)
