"""Finding the models of a folder, a list or a bucket."""

import os
import posixpath
from urllib.parse import quote, urlsplit

from pyarrow import fs

from .. import _lustra
from .._errors import Error, warn
from ._drawing import Model


def filesystem(location: str) -> tuple[fs.FileSystem, str]:
    if "://" not in location:
        return fs.LocalFileSystem(), os.path.abspath(location)
    system, path = fs.FileSystem.from_uri(location)
    return system, path.rstrip("/")


def _is_model(name: str) -> bool:
    return name.rpartition(".")[2].lower() in _lustra.model_extensions()


def _listed(line: str) -> Model:
    if "://" not in line:
        return Model(line, os.path.abspath(line))
    # A URI may hold a key.
    uri = urlsplit(line)
    return Model(uri.netloc.rpartition("@")[2] + uri.path, line)


def find(source: str) -> list[Model]:
    """Those of a folder are named by their paths in it, and those of a list as it has them."""
    system, path = filesystem(source)
    kind = system.get_file_info(path).type
    if kind == fs.FileType.NotFound:
        raise Error(f"{source}: there is no such folder or list", "unreadable-file")
    if kind == fs.FileType.File and _is_model(path):
        models = [Model(posixpath.basename(path), source if "://" in source else path)]
    elif kind == fs.FileType.File:
        with system.open_input_stream(path) as stream:
            lines = _lustra.listed_lines(stream.read())
        models = [_listed(line) for line in dict.fromkeys(lines)]
    elif "://" not in source:
        paths, errors = _lustra.find_models(path)
        warn(errors if paths else [])
        models = [Model(os.path.relpath(model, path).replace(os.sep, "/"), model) for model in paths]
    else:
        files = system.get_file_info(fs.FileSelector(path, recursive=True))
        names = sorted(file.path[len(path) :].lstrip("/") for file in files if file.is_file and _is_model(file.path))
        start, mark, query = source.partition("?")
        shown = (name for name in names if not any(part.startswith(".") for part in name.split("/")))
        models = [Model(name, f"{start.rstrip('/')}/{quote(name)}{mark}{query}") for name in shown]
    if not models:
        raise Error(f"{source}: it holds no model", "unreadable-file")
    return models
