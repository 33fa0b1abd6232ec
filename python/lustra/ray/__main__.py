"""The `lustra-ray` command."""

import argparse
import logging
import os
import sys
from typing import Any

from .. import _lustra
from .._errors import Error

HELP = """Any flag of `lustra render` for the picture, camera, light, series or loading may follow, such as
--views 12 --size 256 --channel color,depth. Exit status: 0 done; 1 a model or the run failed; 2 bad usage."""


def _parser() -> argparse.ArgumentParser:
    description = "Render models into WebDataset shards with an index. A second run does only what is missing."
    parser = argparse.ArgumentParser("lustra-ray", description=description, epilog=HELP, allow_abbrev=False)
    parser.add_argument("source", help="a folder, a file that lists models, or a URI such as s3://bucket/models")
    parser.add_argument("-o", "--output", required=True, help="a folder or a URI, which every node can reach")
    parser.add_argument("--address", help="a Ray cluster, or auto [default: RAY_ADDRESS, else Ray starts here]")
    parser.add_argument("--workers", type=int, help="[default: one for each GPU, or with none for each core]")
    parser.add_argument("--gpus", type=float, help="the share of a GPU for each worker [default: 1 if there are any]")
    parser.add_argument("--models-per-shard", type=int, metavar="N", help="[default: 100, or fewer in a small run]")
    parser.add_argument("--timeout", type=float, default=600, metavar="SECONDS", help="for each model [default: 600]")
    return parser


def _keywords(words: list[str]) -> dict[str, Any]:
    keywords: dict[str, Any] = {}
    for name, values in _lustra.render_flags(words):
        is_repeatable = name in ("set", "limit", "allow", "channel")
        keywords[name] = values if is_repeatable else values[-1] if values else True
    if "channel" in keywords:
        keywords["channels"] = keywords.pop("channel")
    selections = dict(
        word.split("=", 1)
        for name, values in _lustra.render_flags(words)
        if name == "variant"
        for word in values
        if "=" in word
    )
    return {**keywords, "variant": selections} if selections else keywords


def _tell(rows: list[dict[str, Any]], left: int) -> None:
    for row in rows:
        for severity, message in [*(("warning", text) for text in row["warnings"]), ("error", row["error"])]:
            if message:
                print(f"{severity}: {_printable(row['model'], message)}", file=sys.stderr)
    print(f"{left} models left", file=sys.stderr)


def _printable(model: str, message: str) -> str:
    text = message if model in message else f"{model}: {message}"
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def main() -> int:
    # Its core logs as errors what Ray Data does by design.
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    parser = _parser()
    own, rest = _split(parser, sys.argv[1:])
    try:
        keywords = _keywords(rest)
        from . import start, write_shards

        if own.address:
            start(own.address)
        _quiet_ray()
        sizes = {"workers": own.workers, "gpus": own.gpus, "models_per_shard": own.models_per_shard}
        index = write_shards(own.source, own.output, timeout=own.timeout, progress=_tell, **sizes, **keywords)
    except (ValueError, TypeError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except (Error, OSError, ImportError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    failed = sum(row["error"] is not None for row in index)
    print(f"{sum(row['samples'] for row in index)} samples of {len(index) - failed} models; {failed} failed")
    return int(failed > 0)


def _split(parser: argparse.ArgumentParser, words: list[str]) -> tuple[argparse.Namespace, list[str]]:
    """The source comes first, since argparse would take the value of a flag that it does not know for it."""
    if words and words[0].startswith("-") and not {"-h", "--help"} & set(words):
        parser.error("the source comes first")
    return parser.parse_known_args(words)


def _quiet_ray() -> None:
    import ray.data

    ray.data.DataContext.get_current().enable_progress_bars = False
    logging.getLogger("ray.data").setLevel(logging.ERROR)


if __name__ == "__main__":
    sys.exit(main())
