"""Where walkcast keeps what it can fetch or compute again."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_root() -> Path:
    """`WALKCAST_CACHE`, or else the platform's cache folder. It may not exist yet."""
    chosen = os.environ.get("WALKCAST_CACHE")
    return Path(chosen).expanduser() if chosen else user_cache_path("walkcast")
