"""The folder or bucket of a dataset.

Each `shard-N.tar` has an `index/shard-N.jsonl`, which is written first and counts only beside it.
"""

import contextlib
import json
import os
import re
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any

from pyarrow import fs

from ._sources import filesystem

Row = dict[str, Any]

SHARD = re.compile(r"shard-\d{6,}\.tar")
UNFINISHED = "unfinished"


class Store:
    def __init__(self, location: str) -> None:
        self.system, self.folder = filesystem(location)

    def names(self) -> set[str]:
        return {
            file.base_name for file in self.system.get_file_info(fs.FileSelector(self.folder, allow_not_found=True))
        }

    def prepare(self) -> None:
        for folder in "index", UNFINISHED:
            self.system.create_dir(f"{self.folder}/{folder}")

    def clear_unfinished(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            self.system.delete_dir(f"{self.folder}/{UNFINISHED}")

    def read(self, name: str) -> bytes:
        with self.system.open_input_stream(f"{self.folder}/{name}", compression=None) as stream:
            return bytes(stream.read())

    @contextlib.contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        """The file gets its name when it is whole."""
        scratch = f"{self.folder}/{UNFINISHED}/{uuid.uuid4().hex}"
        is_local = isinstance(self.system, fs.LocalFileSystem)
        with open(scratch, "wb") if is_local else self.system.open_output_stream(scratch, compression=None) as stream:
            yield stream
            if is_local:
                stream.flush()
                os.fsync(stream.fileno())
        self.system.move(scratch, f"{self.folder}/{name}")

    def write_rows(self, name: str, rows: Iterable[Row]) -> None:
        with self.writing(name) as stream:
            stream.write("".join(json.dumps(row) + "\n" for row in rows).encode())

    def finished(self) -> list[Row]:
        """The row of each model that is in a shard."""
        indices = [index_of(name) for name in sorted(self.names()) if SHARD.fullmatch(name)]
        with ThreadPoolExecutor(16) as readers:
            return [json.loads(line) for text in readers.map(self.read, indices) for line in text.splitlines()]


def index_of(shard: str) -> str:
    return f"index/{shard.removesuffix('.tar')}.jsonl"
