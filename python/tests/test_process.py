"""Errors, threads, signals, other processes and memory."""

import inspect
import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lustra
import numpy as np
import pytest
from conftest import CUBE_OBJ, SQUARE
from PIL import Image

COMMAND = Path(sys.executable).with_name("lustra")


def test_a_bad_file_raises_an_error_that_names_it(tmp_path):
    with pytest.raises(lustra.Error, match=r"chair\.obj:2") as caught:
        lustra.load(b"v 0 0 0\nf 1 2 3", name="chair.obj")
    assert pickle.loads(pickle.dumps(caught.value)).code == "index-out-of-range"
    with pytest.raises(lustra.Error, match=r"absent\.glb"):
        lustra.load(tmp_path / "absent.glb")


@pytest.mark.parametrize(
    ("keywords", "kind", "mention"),
    [
        ({"sise": 8}, TypeError, "sise"),
        ({"size": 0}, ValueError, "size"),
        ({"env_intensity": -1}, ValueError, "'env_intensity"),
        ({"exposure": object()}, TypeError, "exposure"),
        ({"channels": "deep"}, ValueError, "depth"),
        ({"views": 3}, TypeError, "render_many"),
        ({"camera": "absent"}, ValueError, "absent"),
        ({"set": {"*.roughness": 2}}, ValueError, "roughness"),
        ({"env": "absent.hdr"}, lustra.Error, "absent.hdr"),
    ],
)
def test_a_bad_keyword_is_named(renderer, cube, keywords, kind, mention):
    with pytest.raises(kind, match=mention):
        renderer.render(cube, **{"size": 8, **keywords})


@pytest.mark.parametrize("faces", [[[0, 1, 4]], [[0, 1, -1]], [[0.0, 1.0, 2.0]], [0, 1, 2]])
def test_bad_faces_are_refused(faces):
    with pytest.raises((ValueError, TypeError), match="faces"):
        lustra.Scene().add_mesh(SQUARE, faces)


def test_each_flag_of_render_is_a_typed_keyword():
    said = subprocess.run([COMMAND, "render", "--help"], capture_output=True, text=True, check=True).stdout
    flags = {flag.replace("-", "_") for flag in re.findall(r"(?m)^ +(?:-\w, )?--([\w-]+)", said)}
    of_files = "output format overwrite print_settings contact_sheet channel depth_format colmap bit_depth image_quality layers"
    of_batches = "list base shard resume timeout json help same_scale"
    typed = lustra._keywords.Series.__optional_keys__ | lustra._keywords.Loading.__optional_keys__
    named = {"settings", "camera", *inspect.signature(lustra.Renderer).parameters}
    assert flags - {*of_files.split(), *of_batches.split()} == typed | named


def test_a_model_is_mended_compared_and_taken_apart(renderer, cube_file, tmp_path):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "red.png")
    cube_file.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    mended = tmp_path / "mended.glb"
    said = lustra.convert(cube_file, mended, set={"*.base_color_texture": tmp_path / "red.png"}, optimize=True)
    assert "FLIP error" in said
    assert lustra.compare(cube_file, mended, size=16)["materials"][0]["gained"] == ["base colour map"]
    [texture] = lustra.extract(mended, tmp_path / "maps")
    assert Image.open(texture).convert("RGB").getpixel((0, 0)) == (255, 0, 0)
    with pytest.raises(lustra.Error, match="Lid"):
        lustra.convert(cube_file, mended, hide=["Lid"])


def test_a_look_takes_lights_and_gives_its_shadow(renderer, cube, tmp_path):
    lights = ["sun orbit=0,0 color=1,0,0", "sun orbit=90,0 color=0,0,1"]
    picture = renderer.render(cube, look="packshot", light=lights, size=32, channels=["color", "shadow", "coverage"])
    assert (picture["color"][0] == 255).all() and picture["shadow"].max() > 0.3
    assert picture["coverage"][16, 16] == 1 and picture["coverage"][0, 0] == 0
    picture.save(tmp_path / "deep.png", bit_depth=16)
    assert (tmp_path / "deep.png").read_bytes()[24] == 16


def test_the_command_draws_what_python_does(renderer, cube_file, tmp_path):
    (tmp_path / "lustra.py").write_text("raise SystemExit('the working folder is on the path')")
    words = ["render", "cube.obj", "--size=24", "--ground", "--backend=cpu", "--timeout=99"]
    subprocess.run([COMMAND, *words], cwd=tmp_path, check=True)
    settings = pickle.loads(pickle.dumps(lustra.Settings(size=24, ground=True)))
    picture = renderer.render(lustra.load(cube_file), settings=settings)
    assert np.array_equal(Image.open(tmp_path / "cube.png"), picture["color"])
    pickle.loads(pickle.dumps(picture)).save(tmp_path / "again.png")
    assert np.array_equal(Image.open(tmp_path / "again.png"), picture["color"])
    assert subprocess.run([COMMAND, "render", "absent.obj"], capture_output=True, check=False).returncode == 1


def test_ctrl_c_stops_a_picture_that_would_take_hours_and_python_runs_meanwhile(renderer, cube):
    # The timer needs the GIL.
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        renderer.render(cube, size=2048, path_trace=65536)
    assert renderer.render(cube, size=8)["color"].any()


def test_threads_share_a_renderer_and_a_scene(renderer, cube):
    def draw(azimuth):
        return renderer.render(cube, size=16, orbit=(azimuth, 10))["color"]

    with ThreadPoolExecutor(4) as threads:
        assert np.array_equal(list(threads.map(draw, range(24))), list(map(draw, range(24))))


class Views:
    """A data set as PyTorch has them, which has drawn before it goes to the workers."""

    def __init__(self, path):
        self.path, self.renderer = path, lustra.Renderer(threads=2)

    def __getitem__(self, index):
        return self.renderer.render(lustra.load(self.path), size=16, orbit=(40 * index, 10))["color"]


def serve(views, answers):
    answers.put([views[index] for index in range(3)])


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_worker_process_draws_the_same(cube_file, method):
    views, context = Views(cube_file), multiprocessing.get_context(method)
    due, answers = [views[index] for index in range(3)], context.Queue()
    worker = context.Process(target=serve, args=(views, answers), daemon=True)
    worker.start()
    assert np.abs(np.array(answers.get(timeout=120), int) - due).mean() < 2


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_memory_stays_level_over_many_models(renderer):
    def resident_after(count):
        for index in range(count):
            scene = lustra.load(f"{CUBE_OBJ}v {index} 0 0".encode())
            texture = lustra.Material(base_color_texture=np.full((256, 256), index % 256, np.uint8))
            scene.add_mesh(SQUARE, [[0, 1, 2]], texture, uvs=SQUARE[:, :2])
            renderer.render(scene, size=8, shadows=False, channels="color,depth")
        time.sleep(0.1)
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    start = resident_after(100)
    # The textures alone would take 150 MB.
    assert resident_after(600) - start < 20e6


def test_the_recipes_run_as_written(cube_file, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    monkeypatch.chdir(tmp_path)
    for name in "chair.glb", "mug.glb", "can.glb":
        subprocess.run([COMMAND, "convert", cube_file, "-o", name], check=True)
    names = {}
    for block in re.findall(r"(?s)```python\n(.*?)```", page):
        if "ray" not in block.split():
            exec(re.sub(r"size=(256|\(640, 480\))", "size=16", block), names)  # noqa: S102
    assert (tmp_path / "chair/011.png").exists() and names["picture"]["boxes"].shape[1] == 5
