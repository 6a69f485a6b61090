"""A Hugging Face text classifier, read as a score from -1 to 1."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from walkcast.data.errors import InputError, WalkcastError

BATCH = 16
MAX_TOKENS = 128
DECIMALS = 4


@dataclass(frozen=True)
class Model:
    """`identity` changes whenever the weights may have: a commit, or a folder's sizes and times."""

    name: str
    revision: str | None
    identity: str
    polarity: list[float]

    @classmethod
    def named(cls, name: str) -> Self:
        """Only the configuration is read, so scores that are all cached cost no model."""
        if not find_spec("transformers"):
            raise InputError("--news needs transformers. Run: pip install 'walkcast[news]'")

        folder = Path(name).expanduser()
        if folder.is_dir():
            stats = [(each.name, each.stat()) for each in sorted(folder.iterdir())]
            files = [(file, stat.st_size, stat.st_mtime_ns) for file, stat in stats]
            return cls(str(folder), None, f"{folder.resolve()}{files}", _polarity(name, folder))

        snapshot = _hub_snapshot(name)
        return cls(name, snapshot.name, f"{name}@{snapshot.name}", _polarity(name, snapshot))

    def batches(self, texts: list[str]) -> Iterator[dict[str, float]]:
        """A score must not depend on its neighbours, so batches have one length and one size."""
        if not texts:
            return
        import torch
        from rich.console import Console
        from rich.progress import track
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        options: dict[str, Any] = {"revision": self.revision, "trust_remote_code": False}
        try:
            tokenizer = AutoTokenizer.from_pretrained(self.name, **options)
            network, report = AutoModelForSequenceClassification.from_pretrained(
                self.name, dtype=torch.float32, output_loading_info=True, **options
            )
        except Exception as error:  # each file format and tokenizer raises its own kind
            raise _unavailable(self.name, error) from error
        if report["missing_keys"]:
            raise InputError(
                f"--news-model {self.name} has no trained classifier. Choose a sentiment model."
            )

        encoded = tokenizer(texts, truncation=True, max_length=MAX_TOKENS)
        by_length = defaultdict(list)
        for at, tokens in enumerate(encoded["input_ids"]):
            by_length[len(tokens)].append(at)

        groups = [
            group[start : start + BATCH]
            for group in by_length.values()
            for start in range(0, len(group), BATCH)
        ]
        console = Console(stderr=True)
        for chosen in track(
            groups, "Scoring news", console=console, transient=True, disable=not console.is_terminal
        ):
            full = (chosen * BATCH)[:BATCH]
            inputs = {key: torch.tensor([rows[at] for at in full]) for key, rows in encoded.items()}
            with torch.inference_mode():
                scores = network(**inputs).logits.softmax(-1) @ torch.tensor(self.polarity)
            yield {texts[at]: round(scores[row].item(), DECIMALS) for row, at in enumerate(chosen)}


def _hub_snapshot(name: str) -> Path:
    """The copy already on this machine, so that a new upload changes no past result."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name):
        raise InputError(f"--news-model {name}: no such folder.")
    try:
        cached = try_to_load_from_cache(name, "config.json")
        return Path(
            cached if isinstance(cached, str) else hf_hub_download(name, "config.json")
        ).parent
    except Exception as error:  # the hub's client raises transport errors as they are
        raise _unavailable(name, error) from error


def _unavailable(name: str, error: Exception) -> WalkcastError:
    reason = str(error).partition("\n")[0][:200]
    return InputError(
        f"--news-model {name} cannot be loaded ({reason}). Check the name and the network, "
        "or give the folder of a downloaded model."
    )


def _polarity(name: str, folder: Path) -> list[float]:
    """What each output counts for, by the model's own names for them."""
    try:
        named = json.loads((folder / "config.json").read_bytes()).get("id2label", {})
    except (OSError, ValueError) as error:
        raise _unavailable(name, error) from error

    labels = [str(named[key]).lower() for key in sorted(named, key=int)]
    polarity = [_meaning(label) for label in labels]
    if 1 not in polarity or -1 not in polarity:
        raise InputError(
            f"--news-model {name} names its outputs {', '.join(labels) or 'nothing'}, which does "
            "not say which is good news. Name them positive and negative under id2label in its "
            "config.json, or choose another model."
        )
    return polarity


def _meaning(label: str) -> float:
    if stars := re.fullmatch(r"([1-5]) stars?", label):
        return (int(stars[1]) - 3) / 2
    good = re.search(r"positiv|\bpos\b|bullish", label)
    bad = re.search(r"negativ|\bneg\b|bearish", label)
    return float(bool(good)) - float(bool(bad))
