"""The cache of task results: files named by their keys, each with a checksum."""

import hashlib
import os
import pickle
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from walkcast.data.atomic import write_atomically
from walkcast.data.folders import cache_root

SHARDS = 256
CHECKSUM = 32


def cache_folder() -> Path:
    return cache_root() / "tasks"


def cache_usage() -> tuple[int, int]:
    """How many entries there are, and their bytes."""
    sizes = [size for shard in cache_folder().glob("??") for _, size, _ in _entries(shard)]
    return len(sizes), sum(sizes)


def clear_cache() -> None:
    for shard in cache_folder().glob("??"):
        shutil.rmtree(shard)


class Cache:
    """Losing an entry costs only time, so a damaged one is a miss and a failed write is a note.

    Each shard has an equal share of the cap, so a run looks only into those that it wrote to.
    """

    def __init__(self, gigabytes: float) -> None:
        self.folder = cache_folder()
        self.cap = gigabytes * 1e9
        self.notes: list[str] = []
        self._written: dict[Path, int] = {}

    def get(self, key: str | None) -> Any:
        if key is None or not self.cap:
            return None
        path = self.folder / key[:2] / key
        try:
            content = path.read_bytes()
        except OSError:
            return None
        if hashlib.sha256(key.encode() + content[CHECKSUM:]).digest() != content[:CHECKSUM]:
            return None
        with suppress(OSError):
            path.touch()
        return pickle.loads(content[CHECKSUM:])

    def put(self, key: str | None, value: Any) -> None:
        if key is None or not self.cap:
            return
        content, shard = pickle.dumps(value), self.folder / key[:2]
        try:
            write_atomically(shard / key, hashlib.sha256(key.encode() + content).digest() + content)
        except OSError as error:
            self.notes = [f"The cache in {self.folder} could not be written: {error.strerror}."]
            return

        self._written[shard] = self._written.get(shard, 0) + len(content)
        if self._written[shard] > self.cap / SHARDS / 10:
            self._trim(shard)

    def close(self) -> None:
        for shard in list(self._written):
            self._trim(shard)

    def _trim(self, shard: Path) -> None:
        """Drop the entries that were used longest ago, until the shard is within its share."""
        del self._written[shard]
        room = self.cap / SHARDS
        for _, size, path in sorted(_entries(shard), reverse=True):
            room -= size
            if room < 0:
                Path(path).unlink(missing_ok=True)


def _entries(shard: Path) -> list[tuple[float, int, str]]:
    """Last use, size and path. Another run may be removing them meanwhile."""
    entries = []
    with suppress(FileNotFoundError):
        for entry in os.scandir(shard):
            with suppress(FileNotFoundError):
                entries.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
    return entries
