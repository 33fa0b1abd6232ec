"""The process that draws for one actor: it takes models on stdin, and answers on stdout."""

import json
import os
import pickle
import posixpath
import queue
import sys
import threading
import warnings
from dataclasses import dataclass, field
from typing import IO, Any

from .._errors import Error
from .._loading import load
from .._picture import Picture
from .._renderer import Renderer, in_flight
from .._scene import Scene
from .._settings import Settings
from ._recipe import Recipe


@dataclass(frozen=True)
class Model:
    name: str
    """What the dataset calls it."""
    location: str
    """A path or a URI."""
    data: bytes | None = None


@dataclass
class Outcome:
    views: list[dict[str, bytes]] = field(default_factory=list)
    """The files of each view, by their fields."""
    warnings: list[str] = field(default_factory=list)
    error: str | None = None
    code: str | None = None


def _load(model: Model, recipe: Recipe) -> Scene:
    keywords: dict[str, Any] = {
        **recipe.loading,
        "separate_objects": not recipe.formats.keys().isdisjoint({"object_id", "instance_id", "boxes"}),
    }
    if model.data is not None:
        return load(model.data, model.name, **keywords)
    if "://" not in model.location:
        return load(model.location, **keywords)
    from pyarrow import fs

    system, path = fs.FileSystem.from_uri(model.location)
    folder, root = posixpath.dirname(path), keywords.pop("root", None)
    top = (fs.FileSystem.from_uri(root)[1].rstrip("/") if root else folder) + "/"

    def read(path: str) -> bytes:
        with system.open_input_stream(path, compression=None) as stream:
            return bytes(stream.read())

    def side_file(reference: str) -> bytes | None:
        """As it is written, and failing that by its last parts."""
        parts = reference.split("/")
        paths = [posixpath.normpath(posixpath.join(folder, *parts[skip:])) for skip in range(len(parts))]
        found = system.get_file_info([path for path in paths if path.startswith(top)])
        return next((read(file.path) for file in found if file.is_file), None)

    return load(read(path), model.name, side_files=side_file, **keywords)


def _views(renderer: Renderer, model: Model, recipe: Recipe) -> list[dict[str, bytes]]:
    settings = Settings(recipe.settings)
    scene, views = _load(model, recipe)._shown(settings), []
    normalization = scene.normalization()
    shots, channels = scene.shots(settings._native), list(recipe.formats)
    submissions = (renderer._submit(scene, settings, None, shot, channels, recipe.formats) for shot in shots)
    for frame, drawn in enumerate(in_flight(submissions)):
        picture = Picture(drawn)
        camera = picture.camera
        view = {
            "model": model.name,
            "frame": frame,
            "size": camera.size,
            "camera_model": camera.model,
            "K": camera.K.tolist(),
            "radial": camera.radial,
            "tangential": camera.tangential,
            "world_to_camera": camera.world_to_camera.tolist(),
            "transform_matrix": camera.transform_matrix.tolist(),
            "normalization": normalization and list(zip(*normalization)),
            "time": picture.time,
            "variant": picture.variant,
            "light": picture.light,
        }
        files = {recipe.field(channel): data for channel, data in drawn.files.items()}
        views.append({**files, "json": json.dumps(view).encode()})
    return views


def _draw(renderer: Renderer, model: Model, recipe: Recipe) -> Outcome:
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        try:
            outcome = Outcome(_views(renderer, model, recipe))
        except (Error, ValueError, OSError) as error:
            code = "invalid-argument" if isinstance(error, ValueError) else "unreadable-file"
            outcome = Outcome(error=str(error), code=getattr(error, "code", code))
    # A dataset is passed on, and should not tell where its models lay.
    folder = model.location.removesuffix(model.name) if model.location.endswith("/" + model.name) else "\0"
    outcome.warnings = list(dict.fromkeys(str(warning.message).replace(folder, "") for warning in heard))
    outcome.error = outcome.error and outcome.error.replace(folder, "")
    return outcome


def serve() -> None:
    """The first message is the recipe. Its answer is `None`, or the error of opening the device."""
    # Drivers print on stdout.
    answers, tasks = os.fdopen(os.dup(1), "wb"), queue.SimpleQueue[Any]()
    os.dup2(2, 1)

    def listen(stream: IO[bytes]) -> None:
        try:
            while True:
                tasks.put(pickle.load(stream))
        finally:
            # The actor is gone, and nobody waits for the model in hand.
            os._exit(0)

    def answer(message: Any) -> None:
        pickle.dump(message, answers)
        answers.flush()

    threading.Thread(target=listen, args=(sys.stdin.buffer,), daemon=True).start()
    recipe: Recipe = tasks.get()
    try:
        renderer = Renderer(**recipe.device)
    except Error as error:
        answer(error)
        tasks.get()
    answer(None)
    while True:
        answer(_draw(renderer, tasks.get(), recipe))
