"""Models into WebDataset shards."""

import hashlib
import io
import itertools
import json
import math
import os
import pickle
import re
import tarfile
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import ray.data

from .. import _keywords
from .._errors import Error
from .._settings import Environment
from . import _sources
from ._cluster import Pool
from ._drawing import Model, Outcome
from ._isolation import IsolatedRenderer
from ._recipe import FILES, Recipe
from ._store import Row, Store, index_of

MOST_MODELS_PER_SHARD = 100
# So that the workers end at about the same time.
SHARDS_PER_WORKER = 8


class ShardWriter:
    """Takes one shard's task at a time. Ray gives a task to another actor if this one dies."""

    def __init__(self, recipe: Recipe, threads: int, store: Store) -> None:
        self.renderer, self.store = IsolatedRenderer(recipe, threads), store

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[str]]:
        return {"rows": [json.dumps(self.write(*pickle.loads(bytes.fromhex(task)))) for task in batch["task"]]}

    def write(self, shard: str, models: list[tuple[str, Model]]) -> list[Row]:
        rows: list[Row] = []

        def samples() -> Iterator[tuple[str, bytes]]:
            for key, model in models:
                outcome = self.renderer.draw(model)
                rows.append(_row(model, key, shard, outcome))
                for frame, files in enumerate(outcome.views):
                    yield from ((f"{key}/{frame:04}.{field}", data) for field, data in files.items())

        files = samples()
        if first := next(files, None):
            with self.store.writing(shard) as stream:
                with tarfile.open(fileobj=stream, mode="w|", bufsize=1 << 16) as archive:
                    for name, data in itertools.chain([first], files):
                        member = tarfile.TarInfo(name)
                        member.size = len(data)
                        archive.addfile(member, io.BytesIO(data))
                self.store.write_rows(index_of(shard), (row for row in rows if row["shard"]))
        return rows


def _row(model: Model, key: str, shard: str, outcome: Outcome) -> Row:
    place = {"key": key, "shard": shard} if outcome.views else {"key": None, "shard": None}
    said = {"warnings": outcome.warnings, "error": outcome.error, "code": outcome.code}
    return {"model": model.name, **place, "samples": len(outcome.views), **said}


def _keyed(models: list[Model], taken: set[str]) -> Iterator[tuple[str, Model]]:
    """A key has no dot, by which WebDataset tells the field, and does not lead out of a folder that it is unpacked in."""
    copies: dict[str, int] = {}
    for model in models:
        parts = (
            re.sub(r"[^\w-]+", "_", part) for part in os.path.splitext(model.name)[0].split("/") if part.strip(".")
        )
        key = stem = "/".join(parts) or "model"
        while key.lower() in taken:
            copies[stem] = copies.get(stem, 1) + 1
            key = f"{stem}-{copies[stem]}"
        taken.add(key.lower())
        yield key, model


def _description(recipe: Recipe) -> dict[str, Any]:
    """All that decides the samples. Files count by their content."""

    def value_of(name: str, value: Any) -> Any:
        if isinstance(value, Environment):
            return hashlib.sha256(np.ascontiguousarray(value._radiance).data).hexdigest()
        if name in FILES and isinstance(value, str) and os.path.isabs(value) and os.path.isfile(value):
            with open(value, "rb") as file:
                return hashlib.sha256(file.read()).hexdigest()
        return os.path.basename(value) if name == "transforms" else value

    reading = {name: recipe.loading.get(name) for name in ("entry", "mtl_dialect", "texture_filter", "variant")}
    flags = _keywords.flags({name: value_of(name, value) for name, value in {**reading, **recipe.settings}.items()})
    words = [f"{name}={'on' if value is True else 'off' if value is False else value}" for name, value in flags]
    return {"schema": 1, "fields": sorted(recipe.fields()), "options": sorted(words)}


def _claim(store: Store, output: str, description: dict[str, Any]) -> None:
    names = store.names() - {"index", "unfinished"}
    if "dataset.json" in names and json.loads(store.read("dataset.json")) != description:
        raise Error(
            f"{output}: its dataset.json has other options than this run; choose another folder", "output-failed"
        )
    if names and "dataset.json" not in names:
        raise Error(
            f"{output}: it holds files that are no dataset of Lustra's; choose an empty folder", "output-failed"
        )
    store.prepare()
    with store.writing("dataset.json") as stream:
        stream.write(json.dumps(description, indent=2).encode() + b"\n")


def _answers(written: ray.data.Dataset) -> Iterator[dict[str, Any]]:
    try:
        yield from written.iter_rows()
    except ray.exceptions.RayError as error:
        raise Error(f"the run cannot go on: {str(error).strip().splitlines()[-1]}", "crashed") from error


def write_shards(
    source: _keywords.Path,
    output: _keywords.Path,
    *,
    workers: int | None = None,
    gpus: float | None = None,
    models_per_shard: int | None = None,
    progress: Callable[[list[Row], int], None] | None = None,
    **keywords: Any,
) -> list[Row]:
    """Renders the models of a folder, a list or a bucket into WebDataset shards, and returns the rows of their index.

    It draws only the models that are in no shard yet. `keywords` are those of `RenderModels`. `progress` hears the rows
    of each new shard, and how many models are left.
    """
    if models_per_shard is not None and models_per_shard < 1:
        raise ValueError("a shard holds at least 1 model")
    recipe, store, models = Recipe.of(**keywords), Store(os.fspath(output)), _sources.find(os.fspath(source))
    _claim(store, os.fspath(output), _description(recipe))
    rows = {row["model"]: row for row in store.finished()}
    missing = list(_keyed([it for it in models if it.name not in rows], {row["key"].lower() for row in rows.values()}))
    if missing:
        pool = Pool.sharing(workers, gpus, recipe.device.get("backend") == "cpu")
        size = models_per_shard or min(
            math.ceil(len(missing) / SHARDS_PER_WORKER / pool.workers), MOST_MODELS_PER_SHARD
        )
        used = store.names()
        free = (name for number in itertools.count() if (name := f"shard-{number:06}.tar") not in used)
        shards = [(next(free), missing[start : start + size]) for start in range(0, len(missing), size)]
        tasks = ray.data.from_items(
            [{"task": pickle.dumps(it).hex()} for it in shards], override_num_blocks=len(shards)
        )
        arguments = (recipe, pool.threads, store)
        left = len(missing)
        written = tasks.map_batches(ShardWriter, fn_constructor_args=arguments, batch_size=1, **pool.arguments())
        for answer in _answers(written):
            new = json.loads(answer["rows"])
            rows.update((row["model"], row) for row in new)
            left -= len(new)
            if progress:
                progress(new, left)
    index = sorted(rows.values(), key=lambda row: row["model"])
    store.write_rows("index.jsonl", index)
    store.clear_unfinished()
    return index
