"""The commands that go from files to files. Each takes its flags as keywords."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from . import _keywords, _lustra
from ._errors import Error, warn
from ._renderer import Channels, channel_names

Done = subprocess.CompletedProcess[str]


def _run(subcommand: str, paths: Sequence[_keywords.Path], keywords: Mapping[str, Any]) -> Done:
    from .__main__ import COMMAND

    command = [*COMMAND, subcommand, *_lustra.command_words(subcommand, _keywords.flags(keywords)), "--", *paths]
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)


def _failure(done: Done) -> Exception:
    return (ValueError if done.returncode == 2 else Error)(done.stderr.strip().removeprefix("error: "))


def _printed(done: Done, *statuses: int) -> str:
    if done.returncode not in (0, *statuses):
        raise _failure(done)
    warn((line.removeprefix("warning: ") for line in done.stderr.splitlines() if line.startswith("warning: ")), 4)
    return done.stdout.strip()


def render_files(
    models: _keywords.Path | Sequence[_keywords.Path],
    output: _keywords.Path,
    channels: Channels | None = None,
    **keywords: Any,
) -> list[dict[str, Any]]:
    """Runs `lustra render` on models or folders, with any of its flags as a keyword, such as `resume=True`.

    Returns what `--json` says of each model. One that is bad, slow or crashes has the `status` `failed`, and fails alone.
    """
    names = None if channels is None else [name.replace("_", "-") for name in channel_names(channels)]
    paths = [models] if isinstance(models, (str, os.PathLike)) else models
    done = _run("render", paths, {"output": output, "channel": names, **keywords, "json": True})
    records = [json.loads(line) for line in done.stdout.splitlines()]
    if done.returncode != 0 and (done.returncode != 1 or all(record["status"] != "failed" for record in records)):
        raise _failure(done)
    return records


def convert(model: _keywords.Path, output: _keywords.Path, **keywords: Any) -> str:
    """Runs `lustra convert`. With `optimize=True` it returns the sentence that tells what was saved, and at what error."""
    return _printed(_run("convert", [model], {"output": output, **keywords}))


def extract(model: _keywords.Path, output: _keywords.Path, **keywords: Any) -> list[Path]:
    """Runs `lustra extract`, and returns the files of the textures."""
    return [Path(line) for line in _printed(_run("extract", [model], {"output": output, **keywords})).splitlines()]


def compare(a: _keywords.Path, b: _keywords.Path, **keywords: Any) -> dict[str, Any]:
    """Runs `lustra compare` on two pictures or models, and returns what its `--json` says."""
    return dict(json.loads(_printed(_run("compare", [a, b], {**keywords, "json": True}), 3)))
