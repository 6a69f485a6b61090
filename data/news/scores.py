"""Headline scores, kept so that each is computed once for each model."""

import hashlib
import sqlite3
from collections.abc import Iterable
from contextlib import closing

from walkcast.data.errors import WalkcastError
from walkcast.data.folders import cache_root
from walkcast.data.news.model import Model

FORMAT = 1


def score(headlines: Iterable[str], model_name: str) -> dict[str, float]:
    """From -1 for surely bad news to 1 for surely good. A killed run keeps what it had scored."""
    model = Model.named(model_name)
    keys = {
        text: hashlib.sha256(f"{model.identity}\n{text}".encode()).digest() for text in headlines
    }
    path = cache_root() / "news" / f"scores-{FORMAT}.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS scores (key BLOB PRIMARY KEY, score REAL)")
            query = "SELECT score FROM scores WHERE key = ?"
            scores = {
                text: row[0]
                for text, key in keys.items()
                if (row := cache.execute(query, [key]).fetchone())
            }
            for batch in model.batches(sorted(keys.keys() - scores.keys())):
                scores |= batch
                with cache:
                    rows = [(keys[text], value) for text, value in batch.items()]
                    cache.executemany("INSERT OR REPLACE INTO scores VALUES (?, ?)", rows)
    except (sqlite3.Error, OSError) as error:
        raise WalkcastError(f"{path}: {error}. Delete the file, or set WALKCAST_CACHE.") from error
    return scores
