"""The stage for Ray Data."""

import os
from collections.abc import Iterator
from typing import Any

import pyarrow
import ray.data

from ._cluster import Pool
from ._drawing import Model
from ._isolation import IsolatedRenderer
from ._recipe import Recipe


class RenderModels:
    """A class for `Dataset.map_batches`, with `batch_format="pyarrow"`. `render` sets that up.

    A row's `path` is a model's path or URI; if the row has `bytes`, they are the model. It becomes a row for each view,
    with its other columns, `frame`, `warnings`, and the files of the view under WebDataset's names: `png`, `depth.exr`,
    `json` and so on. A model that fails becomes one row with an `error` and its `code`.

    The keywords are `channels`, `format`, `depth_format`, a `timeout` for each model, and those of `lustra.load`,
    `Renderer` and `Renderer.render_many`.
    """

    def __init__(self, threads: int = 1, **keywords: Any) -> None:
        recipe = Recipe.of(**keywords)
        self._renderer = IsolatedRenderer(recipe, threads)
        text = pyarrow.string()
        columns = [("frame", pyarrow.int64()), ("error", text), ("code", text), ("warnings", pyarrow.list_(text))]
        self._schema = pyarrow.schema([*columns, *((field, pyarrow.large_binary()) for field in recipe.fields())])

    def __call__(self, batch: pyarrow.Table) -> Iterator[pyarrow.Table]:
        kept = batch.drop_columns([name for name in ["bytes", *self._schema.names] if name in batch.column_names])
        for index in range(len(batch)):
            path, data = (
                batch[name][index].as_py() if name in batch.column_names else None for name in ("path", "bytes")
            )
            if path is None and data is None:
                raise ValueError("each row needs a model's path or bytes, in a column of that name")
            name = os.path.basename(path.partition("?")[0] if "://" in path else path) if path else "model"
            outcome = self._renderer.draw(Model(name, path or name, data))
            said: dict[str, Any] = {"error": outcome.error, "code": outcome.code, "warnings": outcome.warnings}
            rows = [{**said, "frame": frame, **files} for frame, files in enumerate(outcome.views)] or [said]
            table = pyarrow.Table.from_pylist(rows, self._schema)
            for column in kept.column_names:
                table = table.append_column(column, kept[column].take([index] * len(rows)))
            yield table


def render(
    models: ray.data.Dataset, workers: int | None = None, gpus: float | None = None, **keywords: Any
) -> ray.data.Dataset:
    """The views of `models`, as `RenderModels` makes them with `keywords`.

    There is a worker for each GPU of the cluster, or with none for each core. `gpus` is the share of a GPU that each gets.
    """
    recipe = Recipe.of(**keywords)
    pool = Pool.sharing(workers, gpus, recipe.device.get("backend") == "cpu")
    arguments = {**keywords, **recipe.settings, **recipe.loading, "threads": pool.threads}
    return models.map_batches(
        RenderModels, fn_constructor_kwargs=arguments, batch_size=1, batch_format="pyarrow", **pool.arguments()
    )
