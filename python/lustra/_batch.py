"""Folders of models into files."""

import json
import os
import subprocess
from collections.abc import Sequence
from typing import Any

from . import _keywords, _lustra
from ._errors import Error
from ._renderer import Channels, channel_names


def render_files(
    models: _keywords.Path | Sequence[_keywords.Path],
    output: _keywords.Path,
    channels: Channels | None = None,
    **keywords: Any,
) -> list[dict[str, Any]]:
    """Runs `lustra render` on models or folders, with any of its flags as a keyword, such as `resume=True`.

    Returns what `--json` says of each model. One that is bad, slow or crashes has the `status` `failed`, and fails alone.
    """
    from .__main__ import COMMAND

    names = None if channels is None else [name.replace("_", "-") for name in channel_names(channels)]
    words = _lustra.render_words(_keywords.flags({"output": output, "channel": names, **keywords, "json": True}))
    paths = [models] if isinstance(models, (str, os.PathLike)) else models
    command = [*COMMAND, "render", *words, "--", *paths]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    if done.returncode != 0 and (done.returncode != 1 or all(record["status"] != "failed" for record in records)):
        raise (ValueError if done.returncode == 2 else Error)(done.stderr.strip().removeprefix("error: "))
    return records
