import io
import json
import subprocess
import sys
import threading
import time
from pathlib import Path

import lustra
import numpy as np
import psutil
import pytest
import webdataset
from conftest import CUBE_OBJ
from PIL import Image

TOOLS = Path(sys.executable).parent
QUICK = ["--size=16", "--views", "2", "--channel", "color,depth", "--depth-format=npy", "--backend=cpu"]


def write_models(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(CUBE_OBJ)


def samples(folder):
    shards = sorted(map(str, folder.glob("shard-*.tar")))
    return {sample["__key__"]: sample for sample in webdataset.WebDataset(shards, shardshuffle=False)}


def index(folder):
    return {row["model"]: row for row in map(json.loads, (folder / "index.jsonl").read_text().splitlines())}


def drawing_processes():
    found = psutil.process_iter(["cmdline"])
    return [process for process in found if "lustra.ray._drawing" in " ".join(process.info["cmdline"] or [])]


def test_the_command_starts_ray_on_loopback_and_a_second_run_does_what_is_missing(tmp_path, renderer):
    models, shards = tmp_path / "models", tmp_path / "shards"
    write_models(models, ["a.obj", "deep.er/b.v2.obj", "deep.er/b_v2.obj"])
    (models / "broken.obj").write_text("v 0 0 0\nf 1 2 3\n")
    command = [TOOLS / "lustra-ray", models, "-o", shards, *QUICK]
    run, addresses = psutil.Popen(command, stdout=subprocess.PIPE, text=True), set()
    while run.poll() is None:
        try:
            sockets = [socket for it in [run, *run.children(recursive=True)] for socket in it.net_connections()]
            addresses |= {end.ip for socket in sockets for end in (socket.laddr, socket.raddr) if end}
            assert not any("dashboard.py" in " ".join(it.cmdline()) for it in run.children(recursive=True))
        except psutil.Error:
            pass
        time.sleep(0.2)
    assert addresses and {address.removeprefix("::ffff:") for address in addresses} <= {"127.0.0.1", "::1"}
    assert (run.returncode, run.stdout.read()) == (1, "6 samples of 3 models; 1 failed\n")
    assert index(shards)["broken.obj"]["error"].startswith("broken.obj:2")
    found = samples(shards)
    assert sorted(found) == [f"{key}/{frame:04}" for key in ["a", "deep_er/b_v2-2", "deep_er/b_v2"] for frame in (0, 1)]
    _, due = renderer.render_many(lustra.load(models / "a.obj"), views=2, size=16, channels="color,depth")
    assert np.array_equal(Image.open(io.BytesIO(found["a/0001"]["png"])), due["color"])
    assert np.array_equal(np.load(io.BytesIO(found["a/0001"]["depth.npy"])), due["depth"])
    assert json.loads(found["a/0001"]["json"])["K"] == due.camera.K.tolist()

    write_models(models, ["broken.obj"])
    (shards / index(shards)["a.obj"]["shard"]).unlink()
    kept = {path: path.stat().st_mtime_ns for path in shards.glob("*.tar")}
    subprocess.run(command, check=True)
    assert len(samples(shards)) == 8 and all(path.stat().st_mtime_ns == stamp for path, stamp in kept.items())
    refused = subprocess.run([*command, "--ground"], capture_output=True, text=True, check=False)
    assert refused.returncode == 1 and "other options" in refused.stderr


@pytest.fixture(scope="module")
def cluster():
    import ray
    from lustra.ray._cluster import on_loopback
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "object_store_memory": 200 << 20, "node_ip_address": "127.0.0.1"}
    with on_loopback():
        cluster = Cluster(initialize_head=True, head_node_args={**node, "include_dashboard": False})
        cluster.worker = cluster.add_node(**node)
        ray.init(address=cluster.address, _node_ip_address="127.0.0.1")
    yield cluster
    ray.shutdown()
    cluster.shutdown()


def test_a_bad_slow_or_crashing_model_is_a_row_with_its_error(cluster, tmp_path):
    import lustra.ray
    import ray.data

    write_models(tmp_path, ["good.obj"])
    rows = [{"path": str(tmp_path / name), "bytes": None, "label": 1} for name in ["good.obj", "absent.obj"]]
    rows += [{"path": "memory.obj", "bytes": CUBE_OBJ.encode(), "label": 2}]
    made = lustra.ray.render(ray.data.from_items(rows), workers=1, turntable=2, size=16).take_all()
    told = sorted((Path(row["path"]).name, row["label"], row["code"], row["png"] is not None) for row in made)
    assert told == [
        ("absent.obj", 1, "unreadable-file", False),
        *[("good.obj", 1, None, True)] * 2,
        *[("memory.obj", 2, None, True)] * 2,
    ]

    # The cube would take hours, and the model after it must still get its own answer.
    far = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 2 9"
    rows = [{"path": name, "bytes": data} for name, data in [("slow.obj", CUBE_OBJ.encode()), ("bad.obj", far)]]
    endless = {"workers": 1, "path_trace": 65536, "size": 1024}
    made = lustra.ray.render(ray.data.from_items(rows), timeout=2, **endless).take_all()
    assert sorted(row["code"] for row in made) == ["index-out-of-range", "timed-out"]

    def crash():
        while not (busy := [it for it in drawing_processes() if it.cpu_times().user > 3]):
            time.sleep(0.1)
        busy[0].kill()

    threading.Thread(target=crash, daemon=True).start()
    made = lustra.ray.render(ray.data.from_items(rows), **endless).take_all()
    assert sorted(row["code"] for row in made) == ["crashed", "index-out-of-range"]


def test_a_node_that_is_killed_midway_loses_nothing(cluster, tmp_path):
    import lustra.ray

    write_models(tmp_path / "models", [f"{number}.obj" for number in range(24)])
    killed = []

    def progress(rows, left):
        if left <= 16 and not killed:
            killed.append(left)
            cluster.remove_node(cluster.worker, allow_graceful=False)

    source, shards = (tmp_path / "models").as_uri(), tmp_path / "shards"
    rows = lustra.ray.write_shards(source, shards, models_per_shard=2, progress=progress, views=3, size=96)
    assert killed[0] > 0 and [row["samples"] for row in rows] == [3] * 24
    assert sorted(samples(shards)) == sorted(f"{number}/{frame:04}" for number in range(24) for frame in range(3))
    assert len(list(shards.glob("*.tar"))) == 12 and not (shards / "unfinished").exists()
